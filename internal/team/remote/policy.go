// Package remote reads the git remotes that tenants register.
//
// An address is a stranger's word, so git gets it through its environment and never
// as an argument, speaks one protocol, follows no redirect, and has none of the
// machine's settings, keys or credentials. Each use starts from an empty repository,
// so there is no clone for another tenant to reach.
package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Policy says which remotes may be read: those over HTTPS at a public address, and
// those at or under an address that the operator allows.
type Policy struct {
	Allowed []string
}

// plainAddress leaves nothing that git and this package could read differently:
// no credentials, query, fragment, escape or space.
var plainAddress = regexp.MustCompile(`^(https?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d+)?|file://)(/[\w.~+=-]+)+/?$`)

// Check returns why an address is refused, as far as that shows without a look-up.
func (p Policy) Check(address string) error {
	_, _, err := p.parse(address)
	return err
}

func (p Policy) parse(address string) (u *url.URL, allowed bool, err error) {
	u, err = url.Parse(address)
	if err != nil || !plainAddress.MatchString(address) || slices.ContainsFunc(strings.Split(u.Path, "/"), func(s string) bool { return s == "." || s == ".." }) {
		return nil, false, errors.New("the remote must be a plain address such as https://github.com/acme/shop.git, with any token given apart as its credential")
	}
	allowed = slices.ContainsFunc(p.Allowed, func(prefix string) bool {
		return strings.HasPrefix(address+"/", strings.TrimSuffix(prefix, "/")+"/")
	})
	if literal, err := netip.ParseAddr(u.Hostname()); !allowed && (u.Scheme != "https" || err == nil && !isPublic(literal)) {
		return nil, false, errNotPublic
	}
	return u, allowed, nil
}

var errNotPublic = errors.New("the remote must use HTTPS at a public address; the server's operator can allow others with --allow-remote")

// pin looks a host up, and returns the setting that holds git to those addresses,
// lest a second look-up lead elsewhere.
func pin(ctx context.Context, u *url.URL) (string, error) {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", u.Hostname())
	if err != nil || slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !isPublic(a) }) {
		return "", errNotPublic // which does not tell whether a private name exists
	}
	var texts []string
	for _, a := range addresses {
		if a = a.Unmap(); a.Is6() {
			texts = append(texts, "["+a.String()+"]")
		} else {
			texts = append(texts, a.String())
		}
	}
	port := u.Port()
	if port == "" {
		port = "443"
	}
	return fmt.Sprintf("%s:%s:%s", u.Hostname(), port, strings.Join(texts, ",")), nil
}

// special are the ranges that are neither private nor public: shared, reserved, for
// documentation, or a way to spell an IPv4 address.
var special = func() (prefixes []netip.Prefix) {
	for text := range strings.FieldsSeq(`0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24
		240.0.0.0/4 ::/96 64:ff9b::/32 2001::/32 2001:db8::/32 2002::/16 fec0::/10`) {
		prefixes = append(prefixes, netip.MustParsePrefix(text))
	}
	return prefixes
}()

func isPublic(a netip.Addr) bool {
	a = a.Unmap()
	return a.IsGlobalUnicast() && !a.IsPrivate() && !slices.ContainsFunc(special, func(p netip.Prefix) bool { return p.Contains(a) })
}

var (
	fullHash = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	// unfit matches what git check-ref-format refuses in a branch's name.
	unfit = regexp.MustCompile(`^$|^[-/.]|[/.]$|[\x00-\x20\x7f~^:?*\[\\\x{FFFD}]|\.\.|//|/\.|@\{|\.lock(/|$)|^(HEAD|@)$`)
)

// IsHash reports whether a text is a commit's whole hash.
func IsHash(text string) bool { return fullHash.MatchString(text) }

// IsBranch reports whether a text can be the name of a branch.
func IsBranch(text string) bool { return len(text) <= 255 && !unfit.MatchString(text) }
