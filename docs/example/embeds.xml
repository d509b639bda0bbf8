<Ui xmlns="http://www.blizzard.com/wow/ui/">
  <Script file="Libs\Coins\Coins.lua"/>
</Ui>
