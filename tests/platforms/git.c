// A stand-in for Git for Windows, under wine: it has the host's git answer, through files.
// Wine can start a Unix program, but cannot wait for it or share a pipe with it.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static FILE *exchange(const char *name, const char *mode) {
  char path[MAX_PATH];
  snprintf(path, sizeof path, "Z:%s/git-%lu.%s", TOOLS, GetCurrentProcessId(), name);
  return fopen(path, mode);
}

static void copy(FILE *from, FILE *to) {
  _setmode(_fileno(from), _O_BINARY);
  _setmode(_fileno(to), _O_BINARY);
  for (int byte; (byte = getc(from)) != EOF;) putc(byte, to);
  fclose(to);
}

int main(void) {
  static char line[32768];
  char *arguments = strstr(GetCommandLineA(), " --no-optional-locks");
  FILE *input = exchange("in", "wb"), *done = exchange("status", "w+");
  strstr(arguments, "--stdin") ? copy(stdin, input) : (void)fclose(input);
  snprintf(line, sizeof line, "git %s/git-%lu%s", TOOLS, GetCurrentProcessId(), arguments);
  STARTUPINFOA startup = {.cb = sizeof startup};
  PROCESS_INFORMATION started;
  CreateProcessA("Z:" TOOLS "/host-git.sh", line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &started);
  int status;
  for (; fscanf(done, "%d", &status) != 1; rewind(done)) Sleep(5);
  copy(exchange("out", "rb"), stdout);
  copy(exchange("err", "rb"), stderr);
  return status;
}
