package ticketfile

import (
	"strings"
	"testing"
	"time"
)

const cleanTable = `id,subject,body,email
1,Late,"Where is it?
It's ""urgent""",ana@example.com
2,,Cadê?,
`

func TestUntidyTablesReadAsCleanOnes(t *testing.T) {
	_, rows, _ := strings.Cut(cleanTable, "\n")
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }
	for name, content := range map[string]string{
		"clean":         cleanTable,
		"semicolons":    replace(",", ";"),
		"tabs":          replace(",", "\t"),
		"spaces":        replace(",", ", "),
		"Windows":       "\uFEFF" + replace("\n", "\r\n"),
		"old Mac":       replace("\n", "\r"),
		"sep line":      "sep=~\n" + replace(",", "~"),
		"title":         "Tickets, March\nDescription,all open\n\n" + cleanTable,
		"blank rows":    replace("\n2", "\n\n,,,\n2") + " \n",
		"joined":        replace("\n2", "\nid,subject,body,email\n2"),
		"total":         cleanTable + "Total,2,,\n",
		"fenced":        "```csv\n" + cleanTable + "```\n",
		"floats":        replace("\n2", "\n2.0"),
		"ragged":        replace("com\n", "com,,\n", "Cadê?,", "Cadê?"),
		"display names": replace("ana@example.com", "Ana <ana@example.com>", "Cadê?,", "Cadê?,Bob"),
		"Zendesk":       "Id,Subject,Description,Requester email,Requester\n" + rows,
		"Freshdesk":     "TICKET ID, Subject ,Description,E-mail\n" + rows,
		"Help Scout":    "Conversation Number,Subject,Preview,Customer Email\n" + rows,
		"Portuguese":    "ID do ticket,Assunto,Descricao,E-mail do solicitante\n" + rows,
		"Spanish":       "ID del ticket,Asunto,Descripción,Correo electrónico\n" + rows,
	} {
		t.Run(name, func(t *testing.T) {
			checkRows(t, mustRead(t, "t.csv", content, Options{}),
				Row{ID: "1", Subject: "Late", Body: "Where is it?\nIt's \"urgent\"", Requester: Requester{Email: "ana@example.com"}},
				Row{ID: "2", Body: "Cadê?"})
		})
	}
}

func TestColumnsOverrideUsualNames(t *testing.T) {
	o := Options{Columns: map[string]string{"id": "#", "text": "summary", "created_at": ""}}
	rows := mustRead(t, "t.csv", "#,Summary,Description,Date,Idioma\n7,Hi,Other,soon,Português (Brasil)\n", o)
	checkRows(t, rows, Row{ID: "7", Body: "Hi", Language: "pt"})
}

func TestOneColumnKeepsItsCommas(t *testing.T) {
	rows := mustRead(t, "t.csv", "text\nHi, you; there\n\"a, b\"\n\"Late\" again\n", Options{})
	checkRows(t, rows, Row{Body: "Hi, you; there"}, Row{Body: "a, b"}, Row{Body: `"Late" again`})
}

func TestBadTableRowsDontStopTheRest(t *testing.T) {
	checkOutline(t, mustRead(t, "t.csv", `id,verified,body
1,,"two
lines"
2,,"never closed
3,email,my 24" monitor
4,,one, two
5,true,Hi
6
1.2E+11,,Hi
,email,
7,,
`, Options{}),
		"t.csv:2 two\nlines",
		"t.csv:4 error: a quote is out of place",
		`t.csv:5 my 24" monitor`,
		"t.csv:6 error: the row has 4 cells and the header 3",
		`t.csv:7 error: verified is "true"`,
		"t.csv:8 error: the row ends after cell 1",
		"t.csv:9 error: a spreadsheet has rounded",
		"t.csv:10 error: the row has no text and no id",
		"t.csv:11 ")
}

func TestCreatedAt(t *testing.T) {
	want := time.Date(2026, time.March, 4, 15, 0, 0, 0, time.UTC)
	for _, column := range []string{
		"Created at\n2026-03-04T12:00:00-03:00",
		"Created at\n2026-03-04 15:00",
		"Created at\n2026-03-04 10:00:00 -0500",
		"Created at\n2026-03-04 15:00:00.000 UTC",
		"Created at\nMar 4, 2026 3:00 pm",
		"Created at\nWed, 4 Mar 2026 15:00:00 +0000",
		"Created at\n1772636400",
		"Created at\n3/4/26 3:00 PM\n3/25/26",
		"Created at\n04.03.2026 15:00\n25.03.2026",
		"Criado em\n04/03/2026 15:00",
	} {
		row := mustRead(t, "t.csv", strings.ReplaceAll(column+"\n", "\n", ";text\n"), Options{})[0]
		if row.Err != nil || !row.CreatedAt.Equal(want) {
			t.Errorf("%q: got %v, %v", column, row.CreatedAt, row.Err)
		}
	}
	checkOutline(t, mustRead(t, "t.csv", "text,created\na,03/04/2026\nb,04/04/2026\nc,soon\n", Options{}),
		`t.csv:2 error: created_at "03/04/2026" may have the day or the month first`,
		"t.csv:3 b",
		`t.csv:4 error: created_at "soon" is not a time`)
}

func FuzzTable(f *testing.F) {
	fuzzFormat(f, "t.csv", cleanTable, "sep=;\nText;Data\n\"a\"b;1/2/26 3:04 PM\n", "text\ta\n1\"\t\"")
}
