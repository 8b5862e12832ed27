/* Usage: test_fuzz_NAME FOLDER
 * Gives each file in the folder to the target, in place of libFuzzer. */
#include "base/msan.h"
#include "base/text.h"
#include "target.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

static void replay(const char *name) {
    (void)fprintf(stderr, "%s\n", name);
    ct_text file = {0};
    require(ct_text_add_file(&file, name) == 0);
    /* Of the exact size, so that a sanitizer sees a read past the end. */
    uint8_t *data = malloc(file.size ? file.size : 1);
    require(data);
    memcpy(data, ct_text_string(&file), file.size);
    LLVMFuzzerTestOneInput(data, file.size);
    free(data);
    ct_text_free(&file);
}

int main(int argc, char **argv) {
    ct_msan_enter_harness();
    require(argc == 2 && chdir(argv[1]) == 0);
    DIR *folder = opendir(".");
    require(folder);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name != '.') {
            replay(entry->d_name);
            count++;
        }
    closedir(folder);
    require(count > 0);
    return 0;
}
