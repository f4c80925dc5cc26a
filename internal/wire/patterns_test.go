package wire

import (
	"slices"
	"strings"
	"testing"
)

// FuzzPatterns holds that any pattern can be held against any path or topic, and that a constant one fits itself.
func FuzzPatterns(f *testing.F) {
	f.Add("/users/:id/files/{name}.json", "GET http://users:8080/users/1/files/a.json?x")
	f.Add("${PREFIX}/a/{rest...}", "/a/${id}/b")
	f.Add("orders.*.>", "orders.eu.created")
	f.Add(strings.Repeat("#.", 60)+"b", strings.Repeat("a.", 60)+"a") // trying each way to share out the words would never end
	f.Fuzz(func(t *testing.T, pattern, name string) {
		route := &End{Kind: Serves, Protocol: HTTP, Method: "GET", Pattern: pattern}
		ends := []*End{route, {Kind: Requests, Protocol: HTTP, Method: "GET", Base: "${BASE}", Pattern: name}}
		for _, protocol := range []string{NATS, AMQP, Kafka} {
			ends = append(ends, &End{Kind: Subscribes, Protocol: protocol, Pattern: pattern}, &End{Kind: Publishes, Protocol: protocol, Pattern: name})
		}
		for _, link := range Links(ends) {
			if link.Why == "" {
				t.Errorf("%+v is linked for no reason", link.From)
			}
		}
		Named(ends, name)
		if route.fit(name) >= 0 && !slices.Contains(newRouteIndex(ends).fitting(name), route) {
			t.Errorf("%q fits %q, which the index does not find", name, pattern)
		}
		if !isParameter(pattern) && !slices.Contains(routesFor(ends, "GET", pattern), route) {
			t.Errorf("%q does not fit itself", pattern)
		}
	})
}
