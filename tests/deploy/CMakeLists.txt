find_package(Python REQUIRED COMPONENTS Interpreter)

foreach(name completion deployments monitoring nomad packaging)
  add_test(NAME Deploy.${name} COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py --verbose)
  set_tests_properties(Deploy.${name} PROPERTIES
    TIMEOUT 600
    SKIP_RETURN_CODE 77
    ENVIRONMENT "BAKEFARM_PROGRAM=$<TARGET_FILE:bakefarm>;BAKEFARM_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
