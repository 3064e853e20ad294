// This imitates a double click. It is built as explorer.exe, and starts a command in a new console.
#include <windows.h>

int main(int count, char **arguments) {
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    if (count != 2 ||
        !CreateProcessA(NULL, arguments[1], NULL, NULL, FALSE, CREATE_NEW_CONSOLE, NULL, NULL, &startup, &process)) {
        return 1;
    }
    WaitForSingleObject(process.hProcess, INFINITE);
    return 0;
}
