std = "lua51"
max_line_length = 100

files["docs/example"] = {
  globals = { "TallyDB", "Tally_OnEvent" },
  read_globals = { "C_Bank", "Enum", "GetMoney" },
}
