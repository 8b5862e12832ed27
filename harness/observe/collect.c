/* The last of an observation: what the pipes and the mailbox hold once the child is gone. */
#include "observe/session.h"

#include <errno.h>

static const ct_finding *signal_report(const ct_observation *seen) {
    CT_EACH (finding, &seen->findings)
        if (finding->signo)
            return finding;
    return NULL;
}

/* A sanitizer's handler stands where the default action would, and exits in place of the signal. */
static void see_through_signal_report(ct_observation *seen, int signo) {
    if (seen->end.how != CT_END_EXITED && seen->end.how != CT_END_KILLED)
        return;
    seen->end = (ct_end){CT_END_KILLED, signo};
}

/* Its report went nowhere, or it gave up for a reason of its own. Neither may pass for a death. */
static void add_unread_finding(ct_observation *seen) {
    ct_finding *finding = CT_PUSH(&seen->findings);
    if (finding)
        *finding = (ct_finding){.kind = CT_KIND_UNKNOWN,
                                .headline = "it ended the child with no report that could be read"};
    else
        ct_observation_fail(seen, "cannot keep a sanitizer's finding", ENOMEM);
}

void ct_session_collect(ct_session *session) {
    const ct_mailbox *mailbox = session->mailbox;
    ct_observation *seen = session->seen;
    ct_capture_drain(&session->capture, seen);
    ct_output_trim(&seen->out);
    ct_output_trim(&seen->err);
    seen->returned = mailbox->returned == CT_MARK_SET;
    seen->exit_argument = mailbox->exited == CT_MARK_SET ? mailbox->exit_status : -1;
    seen->facts = mailbox->facts;
    seen->note.target = mailbox->note.target;
    memcpy(seen->note.obstacle, mailbox->note.obstacle, sizeof seen->note.obstacle - 1);
    memcpy(seen->remark, mailbox->remark, strnlen(mailbox->remark, sizeof seen->remark - 1));

    bool sanitizer_died = mailbox->sanitizer_died == CT_MARK_SET;
    if (sanitizer_died && signal_report(seen))
        see_through_signal_report(seen, signal_report(seen)->signo);
    else if (sanitizer_died && seen->findings.count == 0)
        add_unread_finding(seen);
}
