package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/goccy/go-yaml"

	"github.com/interlock/interlock/internal/understand/intent"
)

// shopIntents maps other shops' labels to the example shop's. It is model-labelled,
// and leaves out labels that fit more than one intent.
var shopIntents = map[string]string{
	"cancel_order": "cancel_order", "check_invoice": "invoice_question", "get_invoice": "invoice_question",
	"check_payment_methods": "faq", "check_refund_policy": "faq", "delivery_options": "faq", "query_return_policy": "faq",
	"payment_issue": "payment_failed", "rejected_credit_card": "payment_failed",
	"recover_password": "password_reset", "forgot_password": "password_reset", "cant_login": "password_reset",
	"track_order": "order_not_received", "order_status": "order_not_received", "track_refund": "refund_pending",
	"stained_or_damaged": "return_or_defect", "wrong_color": "return_or_defect", "wrong_size": "return_or_defect",
	"website_is_slow": "technical_issue", "search_is_slow": "technical_issue", "search_problem": "technical_issue",
	"subscription_status": "subscription_question", "that_was_very_helpful": "thanks",

	"change_order": intent.Unknown, "change_shipping_address": intent.Unknown, "complaint": intent.Unknown,
	"contact_human_agent": intent.Unknown, "create_account": intent.Unknown, "delete_account": intent.Unknown,
	"edit_account": intent.Unknown, "place_order": intent.Unknown, "review": intent.Unknown,
	"switch_account": intent.Unknown, "change_phone_number": intent.Unknown, "negotiate_price": intent.Unknown,
}

// shopTable tries the example shop's intents on texts that other people wrote.
func (e evaluation) shopTable(ctx context.Context, sets []set) error {
	examples, err := loadShop(e.shop)
	if err != nil {
		return err
	}
	var names []string
	var groups [][]intent.Example
	addGroup := func(name string, rows []intent.Example) {
		names = append(names, name)
		groups = append(groups, rows)
	}
	for _, data := range sets {
		if data.name != "bitext" && data.name != "abcd-humanfirst" {
			continue
		}
		known, unknown := partition(relabelForShop(data.dev), func(row intent.Example) bool { return row.Intent != intent.Unknown })
		addGroup(data.name+", the shop's intents", known)
		addGroup(data.name+", other intents", unknown)
	}
	for _, source := range []string{"banking77", "cfpb", "maia", "twitter-support"} {
		rows, err := loadRows(filepath.Join(e.dir, "tickets", "dev", source+".jsonl"))
		if err != nil {
			return err
		}
		addGroup(source+", other companies", rows)
	}

	got, err := e.measure(ctx, examples, groups...)
	if err != nil {
		return err
	}
	e.header("The example shop", "Tickets", "Rows", "Abstained", "Answered as labelled", "Answered otherwise")
	for i, rs := range got {
		e.row(names[i], strconv.Itoa(len(rs)), percent(rs.share(result.abstained)),
			percent(rs.share(result.answeredRight)), percent(rs.share(result.answeredWrong)))
	}
	return nil
}

// relabelForShop returns the rows whose labels shopIntents has, with the shop's intents as their labels.
func relabelForShop(rows []intent.Example) []intent.Example {
	var relabelled []intent.Example
	for _, row := range rows {
		if shopIntent := shopIntents[row.Intent]; shopIntent != "" {
			relabelled = append(relabelled, intent.Example{Text: row.Text, Intent: shopIntent})
		}
	}
	return relabelled
}

func loadShop(path string) ([]intent.Example, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the shop's intents: %w", err)
	}
	var intents map[string]struct{ Examples []string }
	if err := yaml.Unmarshal(file, &intents); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var examples []intent.Example
	for name, in := range intents {
		for _, text := range in.Examples {
			examples = append(examples, intent.Example{Text: text, Intent: name})
		}
	}
	return examples, nil
}
