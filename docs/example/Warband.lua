local _, ns = ...

-- Only Retail has a bank that all characters share.
table.insert(ns.purses, function()
  return C_Bank.FetchDepositedMoney(Enum.BankType.Account)
end)
