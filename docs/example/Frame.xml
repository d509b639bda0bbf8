<Ui xmlns="http://www.blizzard.com/wow/ui/">
  <Frame name="TallyFrame" parent="UIParent">
    <Size x="200" y="20"/>
    <Anchors><Anchor point="TOP" y="-8"/></Anchors>
    <Layers>
      <Layer><FontString parentKey="text" inherits="GameFontNormal" setAllPoints="true"/></Layer>
    </Layers>
    <Scripts>
      <OnLoad>
        self:RegisterEvent("PLAYER_LOGIN")
        self:RegisterEvent("PLAYER_MONEY")
      </OnLoad>
      <OnEvent function="Tally_OnEvent"/>
    </Scripts>
  </Frame>
</Ui>
