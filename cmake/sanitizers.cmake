option(BAKEFARM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer. Needs Clang" OFF)
option(BAKEFARM_FUZZ "Add the libFuzzer targets. Needs BAKEFARM_SANITIZE" OFF)

if(BAKEFARM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -gline-tables-only -fno-omit-frame-pointer -Wno-unknown-warning-option)
  add_link_options(${sanitizers})
  # The libraries were built by GCC and without sanitizers, so their headers must mangle names and lay out
  # hash tables as they did then.
  add_compile_options(-fclang-abi-compat=17)
  add_compile_definitions(NDEBUG NDEBUG_SANITIZER)
  # Higher levels mostly take longer to compile. This runs last, so it wins over a layer's own.
  set(CMAKE_CXX_FLAGS_SANITIZE -O1)
  cmake_language(DEFER CALL target_compile_options bakefarm_common PRIVATE -O1)
  cmake_language(DEFER CALL target_compile_options bakefarm_coordinator PRIVATE -O1)
  cmake_language(DEFER CALL target_compile_options bakefarm_worker PRIVATE -O1)
endif()
