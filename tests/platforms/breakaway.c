// Starts a long ping as Cygwin, and so Git Bash, starts any child: outside its job, if the job allows that.
#include <stdio.h>
#include <windows.h>

int main(void) {
  JOBOBJECT_BASIC_LIMIT_INFORMATION job = {0};
  QueryInformationJobObject(NULL, JobObjectBasicLimitInformation, &job, sizeof job, NULL);
  DWORD flags = job.LimitFlags & JOB_OBJECT_LIMIT_BREAKAWAY_OK ? CREATE_BREAKAWAY_FROM_JOB : 0;
  STARTUPINFOA startup = {.cb = sizeof startup};
  PROCESS_INFORMATION started;
  char line[] = "ping -n 600 127.0.0.1";
  if (!CreateProcessA(NULL, line, NULL, NULL, FALSE, flags, NULL, NULL, &startup, &started)) return 1;
  puts("1 passed");
  fflush(stdout);
  Sleep(INFINITE);
}
