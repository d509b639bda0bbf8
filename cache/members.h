#pragma once

#include <tuple>

namespace wowlua {

// The members of an aggregate, as references. Hashing and storing go through this, so a member
// added to a pass's input cannot be left out of its key.
template <class T>
auto members(T& value) {
  // The longest list of `{}` that initializes T has one for each member. A struct with more members
  // than the first case does not compile.
  // clang-format off
#define WOWLUA_BIND(...) { auto& [__VA_ARGS__] = value; return std::tie(__VA_ARGS__); }
  if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m,n)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l,m)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k,l)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j,k)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i,j)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h,i)
  else if constexpr (requires { T{{},{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g,h)
  else if constexpr (requires { T{{},{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f,g)
  else if constexpr (requires { T{{},{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e,f)
  else if constexpr (requires { T{{},{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d,e)
  else if constexpr (requires { T{{},{},{},{}}; }) WOWLUA_BIND(a,b,c,d)
  else if constexpr (requires { T{{},{},{}}; }) WOWLUA_BIND(a,b,c)
  else if constexpr (requires { T{{},{}}; }) WOWLUA_BIND(a,b)
  else WOWLUA_BIND(a)
#undef WOWLUA_BIND
  // clang-format on
}

}  // namespace wowlua
