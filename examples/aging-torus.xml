<?xml version="1.0" encoding="UTF-8"?>
<?lifeloom {"name": "R-pentomino", "author": "John Conway", "comments": ["Methuselah: five cells that settle at generation 1103."]}?>
<world width="24" height="16" generations="30" wrap="true" maxAge="20">
  <cell x="9" y="4" age="1"/>
  <cell x="10" y="4" age="1"/>
  <cell x="11" y="4" age="2"/>
  <cell x="12" y="4" age="1"/>
  <cell x="0" y="5" age="2"/>
  <cell x="1" y="5" age="3"/>
  <cell x="8" y="5" age="2"/>
  <cell x="9" y="5" age="2"/>
  <cell x="13" y="5" age="2"/>
  <cell x="1" y="6" age="6"/>
  <cell x="8" y="6" age="1"/>
  <cell x="12" y="6" age="3"/>
  <cell x="13" y="6" age="1"/>
  <cell x="23" y="6" age="2"/>
  <cell x="1" y="7" age="1"/>
  <cell x="9" y="7" age="1"/>
  <cell x="10" y="7" age="2"/>
  <cell x="22" y="7" age="1"/>
  <cell x="23" y="7" age="3"/>
  <cell x="0" y="8" age="4"/>
  <cell x="23" y="8" age="2"/>
  <cell x="0" y="9" age="1"/>
  <cell x="9" y="9" age="4"/>
  <cell x="10" y="9" age="6"/>
  <cell x="11" y="9" age="2"/>
  <cell x="8" y="10" age="1"/>
  <cell x="9" y="10" age="1"/>
</world>
