install(DIRECTORY include/crashtest TYPE INCLUDE)
