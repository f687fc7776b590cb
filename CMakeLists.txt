cmake_minimum_required(VERSION 3.25)
project(keyway VERSION 0.2.2 LANGUAGES C)

set(KEYWAY_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")
option(KEYWAY_PYTHON "Build the Python package too")
option(KEYWAY_WHEEL "Prepare the Python package for auditwheel, as scripts/build-wheel does")
include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/requirements.cmake)

find_package(Threads REQUIRED)
find_library(UTF8PROC utf8proc REQUIRED)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER engine_sources EXCLUDE REGEX "/src/(arrow|api|server|cli)/[^/]*$")
select_instruction_set(engine_sources avx2 x86_64 ${avx2_flags})
select_instruction_set(engine_sources avx512 x86_64 ${avx512_flags})
select_instruction_set(engine_sources neon aarch64)

# The compression and workbook libraries are loaded on first use, so that start-up does not pay for them.
add_library(engine STATIC ${engine_sources})
target_include_directories(engine PUBLIC src)
set(system_libraries Threads::Threads ${UTF8PROC} m ${CMAKE_DL_LIBS})
target_link_libraries(engine PUBLIC ${system_libraries})

file(GLOB command_sources CONFIGURE_DEPENDS src/server/*.c src/cli/*.c)
add_executable(keyway ${command_sources})
target_link_libraries(keyway PRIVATE engine)

include(cmake/embed.cmake)
include(cmake/library.cmake)
if(KEYWAY_PYTHON)
  add_subdirectory(python)
endif()
if(KEYWAY_WHEEL)
  include(cmake/wheel.cmake)
endif()

install(TARGETS keyway)
include(cmake/manual.cmake)
install(FILES LICENSE TYPE DOC)
include(cmake/package.cmake)

# Only the target `units` builds these, so that the command builds without the tests' libraries.
enable_testing()
add_custom_target(units)
file(GLOB unit_sources CONFIGURE_DEPENDS tests/unit/test_*.c)
foreach(source IN LISTS unit_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  # The library's tests get what users get.
  string(REGEX MATCH "^test_api" is_public ${name})
  target_link_libraries(${name} PRIVATE $<IF:$<BOOL:${is_public}>,keyway_static,api> cmocka jansson)
  add_dependencies(units ${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()
if(unit_sources)
  target_link_options(test_api_memory PRIVATE LINKER:--wrap=calloc,--wrap=realloc)
  # Turkish has a decimal comma, and an I whose lower case is not i.
  add_custom_command(OUTPUT tr/LC_CTYPE COMMAND localedef -i tr_TR -f ISO-8859-9 ./tr)
  target_sources(test_api_host PRIVATE tr/LC_CTYPE)
  target_compile_definitions(test_api_host PRIVATE LOCALES="${CMAKE_CURRENT_BINARY_DIR}")
endif()

# A lookup that stays open while the tests do things to its database.
add_executable(asker EXCLUDE_FROM_ALL tests/asker.c)
target_link_libraries(asker PRIVATE api)
add_dependencies(units asker)

# The tests compile these themselves, with no sanitizer. They are here so that clang-tidy sees them.
add_library(faults OBJECT EXCLUDE_FROM_ALL tests/faults/faults.c tests/faults/order.c tests/faults/disguise.c)

option(KEYWAY_FUZZ "Build the fuzzers" OFF)
if(KEYWAY_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
