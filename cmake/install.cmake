include(GNUInstallDirs)

# The installed program finds its libraries where the built one did.
set_target_properties(bakefarm PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS bakefarm)

install(FILES README.md CHANGELOG.md LICENSE THIRD_PARTY_NOTICES.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(data ${CMAKE_INSTALL_DATADIR}/bakefarm)
install(FILES examples/gallery.glb DESTINATION ${data}/examples)
install(DIRECTORY proto DESTINATION ${data} FILES_MATCHING PATTERN *.proto)
install(DIRECTORY deploy DESTINATION ${data} USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

function(bakefarm_install_completion shell folder name)
  set(script ${PROJECT_BINARY_DIR}/${name})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:bakefarm>\" completion ${shell}
                                OUTPUT_FILE \"${script}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()

bakefarm_install_completion(bash bash-completion/completions bakefarm.bash)
bakefarm_install_completion(zsh zsh/site-functions _bakefarm)
bakefarm_install_completion(fish fish/vendor_completions.d bakefarm.fish)
