package seal

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// The roles that hold keys. Each service's is its name.
const (
	Ingest    = "ingest"
	Extractor = "extractor"
	Risk      = "risk"
	Sandbox   = "sandbox"
	Executor  = "executor"
	Audit     = "audit"
	Planner   = "planner"
	Console   = "console"
	Ops       = "ops"
	user      = "user"
)

// MainPath lists the services that every ticket needs, in the order in which it passes them.
var MainPath = []string{Ingest, Extractor, Risk, Sandbox, Executor, Audit}

// Services lists every service.
var Services = append(slices.Clone(MainPath), Planner, Console)

// User returns the name of a user's key. Any user may sign a user's messages, so the receiver must check their role.
func User(name string) string { return user + "." + name }

var stages = []string{Ingest, Extractor, Risk, Sandbox, Executor}

// authors says who may sign each message. A key is good for nothing else.
func authors(m proto.Message) []string {
	switch m.(type) {
	case *pb.Accepted, *pb.ClaimAnswer, *pb.ReleaseReceipt, *pb.Backlog, *pb.Parcel:
		return []string{Ingest}
	case *pb.Request, *pb.Unskilled, *pb.Samples, *pb.Wanted, *pb.DryRequest:
		return []string{Extractor}
	case *pb.Permit:
		return []string{Risk}
	case *pb.Plan, *pb.Verdict, *pb.CustomerMatch:
		return []string{Sandbox}
	case *pb.Claim, *pb.ApprovalPage, *pb.UnsettledPage, *pb.DecisionReceipt, *pb.RemarkReceipt, *pb.Announcement:
		return []string{Executor}
	case *pb.Wake:
		return []string{Ingest, Executor, Ops}
	case *pb.Redrive, *pb.ErasureQuery, *pb.Erasure, *pb.CustomerQuery:
		return []string{Ops}
	case *pb.ErasureReceipt:
		return []string{Ingest, Executor, Audit}
	case *pb.Remark:
		return []string{Ingest, Extractor}
	case *pb.Result:
		return stages
	case *pb.Events:
		return append(slices.Clone(stages), Planner)
	case *pb.SkillHistory, *pb.Trial, *pb.ModelUse:
		return []string{Planner}
	case *pb.SignedRecord, *pb.EvidenceQuery: // the receiver checks that the signer owns the record
		return []string{Ingest, Extractor, Planner, Ops}
	case *pb.SkillReport:
		return []string{Sandbox, Executor}
	case *pb.Decision, *pb.ApprovalQuery, *pb.Settlement, *pb.UnsettledQuery, *pb.Proposal, *pb.Activation, *pb.Release,
		*pb.SignIn, *pb.SummaryQuery, *pb.TicketQuery, *pb.BacklogQuery, *pb.DryTicket, *pb.ResumeOrder:
		return []string{user}
	case *pb.DryResult:
		return []string{Extractor, Sandbox}
	case *pb.AuditQuery:
		return []string{Ops, user}
	case *pb.Resume:
		return []string{Ops, Audit}
	case *pb.AuditPage, *pb.Heads, *pb.Summary, *pb.TicketPage, *pb.ResumeReceipt, *pb.ErasurePage, *pb.Evidence:
		return []string{Audit}
	default:
		return nil
	}
}

func maySign(name string, m proto.Message) bool {
	role, _, _ := strings.Cut(name, ".")
	return slices.Contains(authors(m), role)
}
