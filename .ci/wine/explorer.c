// Built as explorer.exe, this starts a command as a double click does: with a console of its own.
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
