add_custom_target(fuzzers)

# hbulk_module(NAME [USES module...] [PUBLIC library...] [PRIVATE library...])
#
# Builds src/NAME as the library hbulk_NAME, and the *_test.cc files in it as NAME_test. Each
# PART_fuzz.cc becomes fuzzers/NAME_PART_fuzz, which links only with the preset `fuzz`.
function(hbulk_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.cc)
  file(GLOB fuzzers CONFIGURE_DEPENDS ${folder}/*_fuzz.cc)
  file(GLOB protos CONFIGURE_DEPENDS ${folder}/*.proto)
  list(REMOVE_ITEM sources ${tests} ${fuzzers} ${folder}/main.cc)
  list(TRANSFORM arg_USES PREPEND hbulk_)

  add_library(hbulk_${name} STATIC ${sources})
  target_include_directories(hbulk_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                  ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(hbulk_${name} PUBLIC ${arg_USES} ${arg_PUBLIC}
                                      PRIVATE ${arg_PRIVATE} hbulk_warnings)

  if(protos)
    set(generated ${PROJECT_BINARY_DIR}/generated)
    file(MAKE_DIRECTORY ${generated})
    add_library(hbulk_${name}_proto STATIC ${protos})
    protobuf_generate(TARGET hbulk_${name}_proto IMPORT_DIRS ${PROJECT_SOURCE_DIR}/src
                      PROTOC_OUT_DIR ${generated})
    target_include_directories(hbulk_${name}_proto SYSTEM PUBLIC ${generated})
    target_compile_options(hbulk_${name}_proto PRIVATE -O1 -w)
    target_link_libraries(hbulk_${name}_proto PUBLIC protobuf::libprotobuf-lite ${arg_USES})
    target_link_libraries(hbulk_${name} PUBLIC hbulk_${name}_proto)
  endif()

  if(tests)
    add_executable(${name}_test EXCLUDE_FROM_ALL ${tests})
    # Test code is quicker to run unoptimised than to optimise.
    target_compile_options(${name}_test PRIVATE -O0)
    target_compile_definitions(${name}_test PRIVATE HBULK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${name}_test PRIVATE hbulk_${name} ${arg_PRIVATE} hbulk_warnings
                                               GTest::gmock GTest::gtest_main)
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    add_dependencies(unit_tests ${name}_test)
  endif()

  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM stem)
    set(fuzzer ${name}_${stem})
    add_executable(${fuzzer} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${fuzzer} PRIVATE hbulk_${name} ${arg_PRIVATE} hbulk_warnings GTest::gmock)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${fuzzer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY fuzzers)
    add_dependencies(fuzzers ${fuzzer})
  endforeach()
endfunction()
