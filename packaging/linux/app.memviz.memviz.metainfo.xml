<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.memviz.memviz</id>
  <name>memviz</name>
  <summary>See and correct what your coding agents remember</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <developer_name>The memviz authors</developer_name>
  <description>
    <p>
      Coding agents keep notes on the repositories that they work in. memviz shows those notes as a
      graph and a list, marks the ones that the code has left behind, and lets you confirm, correct
      or delete each.
    </p>
    <p>The same program serves the memory to agents over MCP, and has a command line.</p>
  </description>
  <launchable type="desktop-id">memviz.desktop</launchable>
  <provides>
    <binary>memviz</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="$version" date="$date"/>
  </releases>
</component>
