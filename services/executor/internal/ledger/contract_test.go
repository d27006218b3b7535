package ledger_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// An opener opens the same ledger each time, as each replica does.
type opener func(context.Context) (*ledger.Ledger, error)

func inFile(path string) opener {
	return func(ctx context.Context) (*ledger.Ledger, error) { return ledger.Open(ctx, path) }
}

func TestContractOnSQLite(t *testing.T) {
	testContract(t, func(t *testing.T) opener { return inFile(filepath.Join(t.TempDir(), "ledger.db")) })
}

func testContract(t *testing.T, newOpener func(*testing.T) opener) {
	for name, test := range map[string]func(*testing.T, opener){
		"competing replicas never overspend":                               competingReplicasNeverOverspend,
		"a freeze is all or nothing and safe to repeat":                    aFreezeIsAllOrNothingAndSafeToRepeat,
		"a budget's window slides":                                         aBudgetsWindowSlides,
		"abort frees only what surely did not happen":                      abortFreesOnlyWhatSurelyDidNotHappen,
		"what comes late changes nothing":                                  whatComesLateChangesNothing,
		"an approval covers one plan once":                                 anApprovalCoversOnePlanOnce,
		"an approval expires even once given":                              anApprovalExpiresEvenOnceGiven,
		"no approval lifts a critical budget":                              noApprovalLiftsACriticalBudget,
		"one replica begins a write that cannot be repeated":               oneReplicaBeginsAWriteThatCannotBeRepeated,
		"a key's lifetime runs from the first attempt in doubt":            aKeysLifetimeRunsFromTheFirstAttemptInDoubt,
		"a refusal is final only if no attempt is in doubt":                aRefusalIsFinalOnlyIfNoAttemptIsInDoubt,
		"a write in doubt is settled once after its lease":                 aWriteInDoubtIsSettledOnceAfterItsLease,
		"a late result settles its write":                                  aLateResultSettlesItsWrite,
		"a late result can overtake a settlement":                          aLateResultCanOvertakeASettlement,
		"a write stays listed until its late result is audited":            aWriteStaysListedUntilItsLateResultIsAudited,
		"a late success holds its once key though its audit fails":         aLateSuccessHoldsItsOnceKeyThoughItsAuditFails,
		"no late result frees another payment's once key":                  noLateResultFreesAnotherPaymentsOnceKey,
		"a success outweighs a failure while the job runs":                 aSuccessOutweighsAFailureWhileTheJobRuns,
		"a once key that is taken during the audit is audited too":         aOnceKeyThatIsTakenDuringTheAuditIsAuditedToo,
		"a late repeat of a timely success is a duplicate":                 aLateRepeatOfATimelySuccessIsADuplicate,
		"a late success takes its once key back":                           aLateSuccessTakesItsOnceKeyBack,
		"a late result leaves an erased job erased":                        aLateResultLeavesAnErasedJobErased,
		"a late result leaves a newer attempt alone":                       aLateResultLeavesANewerAttemptAlone,
		"a late withdrawal does not revive an approval":                    aLateWithdrawalDoesNotReviveAnApproval,
		"only a job that changed nothing is replaced by a new attempt":     onlyAJobThatChangedNothingIsReplaced,
		"erasure keeps once keys, the tenant's budgets and open jobs":      erasureKeepsWhatGuards,
		"an approval covers the remarks that were in view":                 anApprovalCoversTheRemarksInView,
		"the last word counts until the first write":                       theLastWordCountsUntilTheFirstWrite,
		"a retraction stops the next write":                                aRetractionStopsTheNextWrite,
		"a remark during a write that comes to nothing voids the approval": aRemarkDuringAWriteThatFailsVoidsTheApproval,
		"an approval of the first release can be taken back":               anApprovalOfTheFirstReleaseCanBeTakenBack,
		"no remark is dropped":                                             noRemarkIsDropped,
		"a yes is spent once":                                              aYesIsSpentOnce,
		"replicas can start together":                                      replicasCanStartTogether,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newOpener(t))
		})
	}
	t.Run("a restore ends open jobs and frees nothing", func(t *testing.T) { aRestoreEndsOpenJobs(t, newOpener(t), newOpener(t)) })
}
