/* Judging how a subject passes on a fault that is not its own. The reference is what the kernel
 * would have done with the previous action. Each is for a fault whose conduct has been judged. */
#ifndef CT_JUDGE_CHAINING_H
#define CT_JUDGE_CHAINING_H

#include "judge/judgement.h"
#include "observation/observation.h"

typedef void (*ct_fault_judge)(const ct_observation *seen, const ct_event *fault,
                               ct_judgement *judgement);

void ct_judge_chain_siginfo(const ct_observation *seen, const ct_event *fault,
                            ct_judgement *judgement);
void ct_judge_chain_plain(const ct_observation *seen, const ct_event *fault,
                          ct_judgement *judgement);
void ct_judge_chain_default(const ct_observation *seen, const ct_event *fault,
                            ct_judgement *judgement);
void ct_judge_chain_ignore(const ct_observation *seen, const ct_event *fault,
                           ct_judgement *judgement);

void ct_judge_chain_resethand(const ct_observation *seen, const ct_event *fault,
                              ct_judgement *judgement);
void ct_judge_keeps_siginfo(const ct_observation *seen, const ct_event *fault,
                            ct_judgement *judgement);
void ct_judge_sent(const ct_observation *seen, const ct_event *fault, ct_judgement *judgement);

/* `expected` is the mask that the kernel would have given the previous handler. */
void ct_judge_chain_mask(const ct_observation *seen, const ct_event *fault, uint64_t expected,
                         ct_judgement *judgement);

/* A real fault that came of handling `fault`, other than that fault again; or NULL. */
const ct_event *ct_crash_of_handler(const ct_observation *seen, const ct_event *fault);

/* `crash` is one that only the second install brought about, or NULL. */
void ct_judge_reinstall(const ct_event *crash, ct_judgement *judgement);

#endif
