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

#endif
