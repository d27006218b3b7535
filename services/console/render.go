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

var pages = template.Must(template.New("").Funcs(templateFuncs).ParseFS(files, "pages/*.html"))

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
	_, _ = io.WriteString(w, escape.Text(strings.ReplaceAll(page.String(), "\r\n", "\n"))) // an error means that the browser has left
}

// A frame is a template's data: a page, and the menu and banners that surround it.
type frame struct {
	// Section is the path of the menu's entry for the page.
	Section, Title string
	Page           any

	User, CSRFToken string
	Tenants         []string
	Flash           *flash
	// The rest is set if the page is a tenant's.
	Tenant               *compiled.Tenant
	Role                 settings.Role
	Supervises, Operates bool
	// Totals counts the tenant's tickets by status.
	Totals map[string]int64
	Halt   halt.State
	// Unconfirmed means that the bus didn't say whether there is a halt.
	Unconfirmed bool
}

// show renders the template with a name inside the frame. section is the menu's entry to highlight.
func (u *userRequest) show(section, name, title string, page any) error {
	render(u.response, http.StatusOK, name, u.frame(section, title, page))
	return nil
}

func (u *userRequest) frame(section, title string, page any) frame {
	shown := frame{
		Section:   section,
		Title:     title,
		Page:      page,
		User:      u.user,
		CSRFToken: u.csrfToken,
		Tenants:   u.config.Users.Tenants(u.user, settings.Viewer),
	}
	if u.tenant == nil {
		return shown
	}
	shown.Tenant = u.tenant
	shown.Flash = u.flash.Swap(nil)
	shown.Role = u.config.Users[u.user].Roles[u.tenant.Name]
	shown.Supervises = shown.Role.Includes(settings.Supervisor)
	shown.Operates = shown.Role.Includes(settings.Operator)
	state, err := halt.Read(u.ctx, u.client, u.tenant.Name)
	shown.Halt = state
	shown.Unconfirmed = err != nil
	summary, _ := askBriefly[*pb.Summary](u, bus.Summaries, &pb.SummaryQuery{Tenant: u.tenant.Name}) // the menu can do without its counts
	shown.Totals = summary.GetTotals()
	return shown
}

// Path returns the address of one of the tenant's pages.
func (f frame) Path(page string) string { return "/t/" + f.Tenant.Name + "/" + page }

// TicketPath returns the address of a ticket's timeline. The id is in the query, since an id may be any text, even "..".
func (f frame) TicketPath(id string) string { return f.Path("ticket?id=" + url.QueryEscape(id)) }

// When gives a time in the tenant's zone.
func (f frame) When(at *timestamppb.Timestamp) string {
	local := at.AsTime().In(f.Tenant.Zone)
	layout := "2 Jan, 15:04 MST"
	if local.Year() != time.Now().In(f.Tenant.Zone).Year() {
		layout = "2 Jan 2006, 15:04 MST"
	}
	return strings.ReplaceAll(local.Format(layout), " ", "\u00a0")
}

// With returns the frame around a part of its page, for a template that shows that part.
func (f frame) With(part any) frame {
	f.Page = part
	return f
}
