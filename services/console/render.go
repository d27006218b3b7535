package console

import (
	"embed"
	"html/template"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/escape"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

//go:embed pages static
var files embed.FS

var pages = template.Must(template.New("").Funcs(helpers).ParseFS(files, "pages/*.html"))

func serveStatic(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
}

// render sends a whole page or none. The template escapes markup; what could reorder or hide text is
// replaced here, in the whole page at once, so that no field can be forgotten.
func render(w http.ResponseWriter, status int, name string, data any) {
	var page strings.Builder
	if err := pages.ExecuteTemplate(&page, name+".html", data); err != nil {
		slog.Error("rendering a page", "page", name, "error", err)
		http.Error(w, "The page could not be made.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, escape.Text(strings.ReplaceAll(page.String(), "\r\n", "\n"))) // the browser has left
}

// A frame is what surrounds every page.
type frame struct {
	// Section is the path of the menu's entry for the page.
	Section, Title string
	Page           any

	User, Proof string
	Tenants     []string
	Notice      *notice
	// The rest is set if the page is a tenant's.
	Tenant               *compiled.Tenant
	Role                 settings.Role
	Supervises, Operates bool
	Totals               map[string]int64
	Halt                 halt.State
	// Unconfirmed means that the bus didn't say whether there is a halt.
	Unconfirmed bool
}

func (v *visit) show(section, name, title string, page any) error {
	render(v.w, http.StatusOK, name, v.frame(section, title, page))
	return nil
}

func (v *visit) frame(section, title string, page any) frame {
	f := frame{Section: section, Title: title, Page: page, User: v.user, Proof: v.proof, Tenants: v.config.Users.Tenants(v.user, settings.Viewer)}
	if v.tenant == nil {
		return f
	}
	f.Tenant, f.Role, f.Notice = v.tenant, v.config.Users[v.user].Roles[v.tenant.Name], v.notice.Swap(nil)
	f.Supervises, f.Operates = f.Role.Includes(settings.Supervisor), f.Role.Includes(settings.Operator)
	var err error
	f.Halt, err = halt.Read(v.ctx, v.party, v.tenant.Name)
	f.Unconfirmed = err != nil
	summary, _ := glance[*pb.Summary](v, bus.Summaries, &pb.SummaryQuery{Tenant: v.tenant.Name}) // the menu can do without its counts
	f.Totals = summary.GetTotals()
	return f
}

// Path returns the address of one of the tenant's pages.
func (f frame) Path(page string) string { return "/t/" + f.Tenant.Name + "/" + page }

// TicketPath has the id in the query, since an id may be any text, even "..".
func (f frame) TicketPath(id string) string { return f.Path("ticket?id=" + url.QueryEscape(id)) }

// When gives a time in the tenant's zone.
func (f frame) When(at *timestamppb.Timestamp) string {
	t := at.AsTime().In(f.Tenant.Zone)
	layout := "2 Jan, 15:04 MST"
	if t.Year() != time.Now().In(f.Tenant.Zone).Year() {
		layout = "2 Jan 2006, 15:04 MST"
	}
	return strings.ReplaceAll(t.Format(layout), " ", "\u00a0")
}

// With returns the frame around a part of its page, for a template that shows that part.
func (f frame) With(part any) frame {
	f.Page = part
	return f
}
