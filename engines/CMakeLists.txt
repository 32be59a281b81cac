# Neither engine can be installed as a package, so the importers are only compiled or parsed.
file(GLOB_RECURSE csharp CONFIGURE_DEPENDS *.cs)
file(GLOB_RECURSE gdscript CONFIGURE_DEPENDS *.gd)
configure_file(checks/package.json package.json COPYONLY)
configure_file(checks/parse_gdscript.ts parse_gdscript.ts COPYONLY)

set(web_tools ${PROJECT_BINARY_DIR}/web/node_modules)
add_custom_target(engines_lint
  # The warnings left out are those of declarations that have no body.
  COMMAND mcs -target:library -warnaserror -nowarn:626,660,661,824 -out:unity.dll ${csharp}
  COMMAND npm install --ignore-scripts --no-audit --no-fund --no-package-lock --loglevel=error
  COMMAND ${web_tools}/.bin/tsc --noEmit --strict --skipLibCheck --module preserve --typeRoots ${web_tools}/@types
          --types node parse_gdscript.ts
  COMMAND ${web_tools}/.bin/biome ci --error-on-warnings --vcs-enabled=false --indent-style=space --line-width=110
          parse_gdscript.ts
  COMMAND node parse_gdscript.ts ${gdscript}
  VERBATIM)
add_dependencies(engines_lint bakefarm_web)

install(DIRECTORY godot unity DESTINATION ${CMAKE_INSTALL_DATADIR}/bakefarm/engines)
