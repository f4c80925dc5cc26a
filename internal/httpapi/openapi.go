package httpapi

import (
	"cmp"
	"net/http"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/version"
)

// media is a body that is not JSON, by its type.
type media string

const binary media = "application/octet-stream"

// arguments and answer are the bodies of a query.
type (
	arguments struct{ op *tool.Op }
	answer    struct{ op *tool.Op }
)

// results holds the forms of each operation's answer: in one repository and then, if
// that is another, across the organisation.
var results = map[string][]any{
	"callers": {tool.Sites{}, tool.JoinedSites{}}, "refs": {tool.Sites{}, tool.JoinedSites{}}, "callees": {tool.Sites{}},
	"impls": {tool.Impls{}, tool.JoinedImpls{}}, "path": {tool.CallPaths{}}, "flow": {tool.Flow{}}, "show": {tool.Shown{}},
	"search": {tool.Found{}, tool.JoinedFound{}}, "grep": {tool.Matches{}, tool.JoinedMatches{}}, "map": {tool.FolderMap{}, tool.FileMap{}},
	"routes": {tool.Routes{}}, "services": {tool.Services{}}, "deps": {tool.Deps{}, tool.JoinedDeps{}}, "review": {tool.Review{}},
	"impact": {tool.Plan{}, tool.JoinedPlan{}}, "status": {tool.Status{}, team.Overview{}},
}

// describing returns the route that describes some routes, and itself.
func describing(routes []route) route {
	r := route{method: http.MethodGet, path: "/openapi.json", id: "openapi", summary: "This description", reply: map[string]any{}}
	description := sync.OnceValue(func() *huma.OpenAPI { return describe(append(slices.Clip(routes), r)) })
	r.handle = func(c *call) error { return c.reply(description(), nil) }
	return r
}

// schemaName puts the package before the names that are not the API's own.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, from := huma.DefaultSchemaNamer(t, hint), path.Base(t.PkgPath())
	if t.PkgPath() == "" || from == "httpapi" || from == "records" {
		return name
	}
	return from + "." + name
}

var pathParam = regexp.MustCompile(`\{(\w+)\}`)

var pathHelp = map[string]string{"id": "the ID", "repo": "the repository's ID, or its name with %2F for each slash"}

func describe(routes []route) *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	d := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Sextant", Version: version.String(), Description: "A token belongs to one organisation, and sees nothing of any other."},
		Components: &huma.Components{
			Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
	for _, r := range routes {
		op := &huma.Operation{
			Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary,
			Responses: map[string]*huma.Response{
				strconv.Itoa(cmp.Or(r.status, http.StatusOK)): {Description: "It was done.", Content: content(schemas, r.reply)},
				"default": {Description: "It was refused, or failed.", Content: content(schemas, Refusal{})},
			},
		}
		if r.scopes != nil {
			op.Security = []map[string][]string{{"token": r.scopes}}
		}
		if r.body != nil {
			op.RequestBody = &huma.RequestBody{Content: content(schemas, r.body)}
		}
		add := func(in string, params ...param) {
			for _, p := range params {
				op.Parameters = append(op.Parameters, &huma.Param{Name: p.name, In: in, Description: p.help, Required: p.required, Schema: &huma.Schema{Type: huma.TypeString}})
			}
		}
		for _, match := range pathParam.FindAllStringSubmatch(r.path, -1) {
			add("path", param{match[1], pathHelp[match[1]], true})
		}
		add("query", r.params...)
		add("header", r.headers...)
		d.AddOperation(op)
	}
	// Later versions may add fields.
	for _, schema := range schemas.Map() {
		schema.AdditionalProperties = nil
	}
	return d
}

func content(schemas huma.Registry, shape any) map[string]*huma.MediaType {
	of := func(value any) *huma.Schema { return schemas.Schema(reflect.TypeOf(value), true, "") }
	text := &huma.Schema{Type: huma.TypeString}
	switch shape := shape.(type) {
	case nil:
		return nil
	case media:
		return map[string]*huma.MediaType{string(shape): {}}
	case arguments:
		return map[string]*huma.MediaType{"application/json": {Schema: shape.schema()}}
	case answer:
		forms := &huma.Schema{Type: huma.TypeObject}
		for _, result := range results[shape.op.Name] {
			forms.AnyOf = append(forms.AnyOf, of(result))
		}
		forms.Properties = map[string]*huma.Schema{
			"as_of":  of(records.Revision{}),
			"behind": {Type: huma.TypeObject, AdditionalProperties: text, Description: "Without repo, how far each repository is behind its branch, if it is."},
		}
		return map[string]*huma.MediaType{"application/json": {Schema: forms}, "text/plain": {Schema: text}}
	}
	return map[string]*huma.MediaType{"application/json": {Schema: of(shape)}}
}

func (a arguments) schema() *huma.Schema {
	object := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}, AdditionalProperties: false}
	for _, p := range slices.Concat(a.op.AllParams(), team.Params) {
		if !team.Offers(p) {
			continue
		}
		property := &huma.Schema{Type: string(p.Type), Description: strings.TrimSpace(p.Help)}
		if p.Type == tool.Strings {
			property.Items = &huma.Schema{Type: huma.TypeString}
		}
		for _, choice := range p.Choices {
			property.Enum = append(property.Enum, choice)
		}
		if object.Properties[p.Name] = property; p.Required {
			object.Required = append(object.Required, p.Name)
		}
	}
	return object
}
