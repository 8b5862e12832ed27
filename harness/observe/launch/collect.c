#include "observe/launch/collect.h"
#include "observe/sanitizers/blind_spots.h"

#include <errno.h>

/* A sanitizer's handler stands where the default action would, and exits in place of the signal.
 * Its death callback cannot tell us so: an exec loses that, and TSan may skip it. */
static void see_through_signal_report(ct_observation *seen) {
    if (seen->end.how != CT_END_EXITED && seen->end.how != CT_END_KILLED)
        return;
    CT_EACH (finding, &seen->findings) {
        if (finding->signo && finding->process == seen->child) {
            seen->end = (ct_end){CT_END_KILLED, finding->signo};
            return;
        }
    }
}

/* Its report went nowhere, or it gave up for a reason of its own. Neither may pass for a death. */
static void add_unread_finding(ct_observation *seen, const char *what) {
    ct_finding *finding = CT_PUSH(&seen->findings);
    if (!finding) {
        ct_observation_fail(seen, "cannot keep a sanitizer's finding", ENOMEM);
        return;
    }
    *finding = (ct_finding){.kind = CT_KIND_UNKNOWN};
    strncat(finding->headline, what, sizeof finding->headline - 1);
}

static bool may_have_reported_on_stderr(const ct_session *session) {
    const ct_mailbox *mailbox = session->mailbox;
    const ct_text *err = &session->seen->err.text;
    return mailbox->reports_on_stderr == CT_MARK_SET ||
           (session->seen->is_recorded && mailbox->subreaper.orphan_ran_a_program == CT_MARK_SET) ||
           (session->capture.unconfirmed.count && strstr(ct_text_string(err), CT_NO_REPORT_FILE)) ||
           (session->seen->is_recorded && mailbox->subreaper.ran_others == CT_MARK_SET &&
            mailbox->waited_for_none != CT_MARK_SET);
}

/* Such an obstacle says nothing about what the machine can show. ENOSPC is not one: it is how
 * pkey_alloc says that there are no keys. */
static bool is_shortage(int error) {
    return error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE ||
           error == EFBIG;
}

void ct_session_collect(ct_session *session) {
    const ct_mailbox *mailbox = session->mailbox;
    ct_observation *seen = session->seen;
    ct_capture_drain(&session->capture, seen);
    if (may_have_reported_on_stderr(session))
        ct_capture_trust_stderr(&session->capture, seen);
    ct_output_trim(&seen->out);
    ct_output_trim(&seen->err);
    seen->returned = mailbox->returned == CT_MARK_SET;
    bool sanitizer_died = mailbox->sanitizer_died == CT_MARK_SET;
    seen->exit_argument =
        sanitizer_died && mailbox->exited == CT_MARK_SET ? mailbox->exit_status : -1;
    seen->facts = mailbox->facts;
    if (mailbox->subreaper.leaks.count <= CT_COUNT(mailbox->subreaper.leaks.items))
        seen->inherited_leaks = mailbox->subreaper.leaks;
    seen->note.target = mailbox->note.target;
    memcpy(seen->note.obstacle, mailbox->note.obstacle, sizeof seen->note.obstacle - 1);
    if (is_shortage(mailbox->note.error))
        ct_observation_fail(seen, seen->note.obstacle, 0);
    const char *remark = seen->end.how == CT_END_ESCAPED && mailbox->escaped != CT_MARK_SET
                             ? "the body was over, and the child died only at a system call of "
                               "crashtest's own, which a seccomp filter may have forbidden"
                             : mailbox->remark;
    memcpy(seen->remark, remark, strnlen(remark, sizeof seen->remark - 1));

    seen->findings_missed = ct_blind_spot(session);
    /* A program's sanitizer is part of it, and its users see the exit. */
    if (!session->plan->whole_tree && !session->plan->is_verbatim)
        see_through_signal_report(seen);
    if (mailbox->report_was_lost == CT_MARK_SET)
        add_unread_finding(seen,
                           "its report was lost, with a closed descriptor or after vfork or clone");
    else if (sanitizer_died && seen->findings.count == 0)
        add_unread_finding(seen, "it ended the child with no report that could be read");
}
