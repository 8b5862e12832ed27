install(DIRECTORY include/crashtest TYPE INCLUDE)
install(TARGETS crashtest_cli crashtest_handlers crashtest_handlers_static)
