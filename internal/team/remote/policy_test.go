package remote

import "testing"

// These addresses are only parsed.
func TestWhichAddressesAreTaken(t *testing.T) {
	policy := Policy{Allowed: []string{"http://git.test/team", "file:///srv/git/"}}
	for address, want := range map[string]bool{
		"https://git.example/acme/shop.git":       true,
		"https://git.example:8443/~a/b_c":         true,
		"http://git.test/team/shop.git":           true,
		"file:///srv/git/shop":                    true,
		"http://git.example/shop.git":             false,
		"http://git.test/team2/shop.git":          false,
		"http://git.test/team/../shop.git":        false,
		"http://git.test/team/%2e%2e/shop.git":    false,
		"file:///srv/git/../other":                false,
		"file:///srv/other":                       false,
		"/srv/git/shop":                           false,
		"ssh://git.example/shop.git":              false,
		"git@git.example:shop.git":                false,
		"https://user:token@git.example/shop.git": false,
		"https://git.example/shop.git?x=":         false,
		"https://git.example/shop.git\nx":         false,
		"https://127.0.0.1/shop.git":              false,
		"https://[::ffff:127.0.0.1]/shop.git":     false,
		"https://[::1]/shop.git":                  false,
		"https://10.0.0.1/shop.git":               false,
		"https://198.51.100.1/shop.git":           false,
	} {
		if err := policy.Check(address); (err == nil) != want {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestBranchNames(t *testing.T) {
	for name, want := range map[string]bool{
		"main": true, "feature/größe-1.2": true, "a@b": true,
		"": false, "-x": false, "a..b": false, "a b": false, "a:b": false, "a/": false, "a.lock": false, "a/.b": false, "*": false, "HEAD": false, "a\xff": false,
	} {
		if IsBranch(name) != want {
			t.Errorf("%q: %v", name, !want)
		}
	}
}
