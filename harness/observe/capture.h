/* The pipes that carry a child's output. The parent keeps their write ends open and never waits
 * for an end of file, so whoever else holds one cannot delay a verdict. */
#ifndef CT_OBSERVE_CAPTURE_H
#define CT_OBSERVE_CAPTURE_H

#include "observation/observation.h"

#include <poll.h>

enum { CT_CAPTURE_OUT, CT_CAPTURE_ERR, CT_CAPTURE_REPORTS, CT_CAPTURE_STREAMS };

/* Where the reports' pipe is kept: just out of reach of the usual loop that closes everything. */
enum { CT_REPORTS_DESCRIPTOR = 1024 };

typedef struct {
    int read_ends[CT_CAPTURE_STREAMS]; /* -1 for a stream that is not in use */
    int write_ends[CT_CAPTURE_STREAMS];
    bool is_stalled; /* stdout and stderr are full, and are read no more */
    /* After an exec the sanitizers are not ours to redirect, and report on stderr. */
    bool reads_findings_on_stderr;
    bool reads_findings_on_stdout; /* which is that stderr, as after 2>&1 */
    ct_finding_reader stderr_reader;
    /* Until then, what looks like a finding there is set aside. */
    ct_findings unconfirmed;
    ct_finding_reader unconfirmed_reader;
    bool has_report_hooks; /* the tracer sees to it that reports reach their pipe */
    bool is_report_next;   /* it has seen one begin, which so comes before any more of stderr */
    ct_finding_reader report_reader;
    ct_text report_line; /* the start of one, which has not been added to stderr yet */
} ct_capture;

/* Returns 0 or an errno value. Close the capture either way. */
int ct_capture_open(ct_capture *capture, bool with_reports);
void ct_capture_close(ct_capture *capture);

/* In the child: makes the pipes its standard output and error, and keeps the reports' open. */
void ct_capture_adopt(const ct_capture *capture);

/* Fills in CT_CAPTURE_STREAMS entries, and returns that number. */
size_t ct_capture_poll_set(const ct_capture *capture, struct pollfd *watched);

/* Reads once from each pipe that poll found ready. Returns whether any was. */
bool ct_capture_take(ct_capture *capture, const struct pollfd *watched, ct_observation *seen);

/* Reads what the pipes hold now. */
void ct_capture_drain(ct_capture *capture, ct_observation *seen);

/* Whether a thread's descriptor leads to the pipe of stdout or stderr. */
bool ct_capture_carries(const ct_capture *capture, pid_t thread, int descriptor);

/* Reads stdout and stderr no more, and leaves them full, or else with no reader. Returns 0 or an
 * errno value. */
int ct_capture_abandon(ct_capture *capture, bool leaves_them_full);

/* Counts the findings that were set aside. */
void ct_capture_trust_stderr(ct_capture *capture, ct_observation *seen);

#endif
