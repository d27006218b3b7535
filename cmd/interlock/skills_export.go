package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/interlock/interlock/internal/tenant/compiled"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// export prints a revision's source. Without a VERSION, it prefers the active revision to the latest.
func (s skillsClient) export(ctx context.Context, args []string) error {
	history, revision, err := s.find(ctx, args)
	if err != nil {
		return err
	}
	if len(args) == 1 {
		revision = cmp.Or(history.In(pb.Active), revision)
	}
	if revision == nil {
		return noneLearnedError(history)
	}
	// Name the skill after its intent, so that the written copy isn't mistaken for the learned skill.
	source := strings.Replace(revision.Source, "name: "+compiled.LearnedName(history.Intent), "name: "+history.Intent, 1)
	return s.print(object{"source": source}, "%s", strings.TrimSpace(source))
}
