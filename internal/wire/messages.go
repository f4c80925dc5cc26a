package wire

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// message notes a call that sends or receives messages, or binds a queue.
func (a *analysis) message(m *match, isLast bool) *need {
	operands := m.roles["topic"]
	isRouted := m.roles["queue"] != nil || m.roles["target"] != nil
	if operands == nil && !isRouted {
		operands = a.settings(m, "topic")
	} else {
		m.needs = nil
	}
	topics, topicNeeds := a.allTexts(operands)
	exchanges, exchangeNeeds := a.allTexts([]operand{m.first("exchange")})
	queues, queueNeeds := a.allTexts([]operand{m.first("queue")})
	if n := cmp.Or(topicNeeds, exchangeNeeds, queueNeeds); n != nil && !isLast {
		return m.site.wants(n)
	}
	handler := m.first("handler")
	if n := a.eval(handler).best().needs; n != nil && !isLast {
		return n
	}
	if topics == nil && !isRouted {
		if m.needs != nil && !isLast {
			return m.needs
		}
		topics = []template{{{text: "topic", isHole: true}}}
	} else if topics == nil {
		topics = []template{nil}
	}
	for _, topic := range topics {
		for _, queue := range queues {
			e := a.end(m, Kind(m.action))
			e.Pattern, e.Queue, e.Exchange = topic.defaults().String(), queue.defaults().String(), append(exchanges, nil)[0].defaults().String()
			e.Vague, e.Target = topic.isVagueTopic() && e.Exchange == "", a.text(m.first("target")).defaults().String()
			if m.roles["handler"] != nil {
				_, inner := a.unwrap(handler, 0)
				if code := a.handler(handler, inner); code.Path != "" {
					e.Handler = code
				}
			}
			a.ends = append(a.ends, e)
		}
	}
	return nil
}

// exchange notes the kind of an exchange, which says how its bindings are read.
func (a *analysis) exchange(m *match, isLast bool) *need {
	names, needs := a.allTexts([]operand{m.first("exchange")})
	if needs != nil && !isLast {
		return m.site.wants(needs)
	}
	// A library's constant has the kind in its name.
	kind := exchangeKind.FindString(strings.ToLower(a.text(m.first("kind")).String() + m.first("kind").Source()))
	for _, name := range names {
		e := a.end(m, Declares)
		e.Exchange, e.Pattern = name.defaults().String(), kind
		a.ends = append(a.ends, e)
	}
	return nil
}

var exchangeKind = regexp.MustCompile(`direct|topic|fanout|headers`)

func linkMessage(from *End, ends []*End) Link {
	link := Link{From: from, Why: "the topic fits"}
	if from.Vague {
		return Link{From: from, Why: "its topic is not constant"}
	}
	// queues holds the binding that leads to each; the default exchange needs none.
	queues := map[string]*End{}
	if from.Protocol == AMQP && from.Exchange == "" {
		queues[from.Pattern] = from
	}
	bindings(from, from.Exchange, ends, queues, map[string]bool{})
	var reasons []string
	for _, e := range ends {
		if e.Kind != Subscribes || e.Protocol != from.Protocol || e.Vague {
			continue
		}
		switch binding := queues[e.Queue]; {
		case e.Queue == "" && matchTopic(e.Protocol, e.Pattern, from.Pattern):
			reasons = append(reasons, link.Why)
		case e.Queue == "" || binding == nil:
			continue
		case binding == from:
			reasons = append(reasons, "the key names the queue")
		case kindOf(binding.Exchange, ends) != "fanout" && binding.Pattern != from.Pattern && (isHole(binding.Pattern) || isHole(from.Pattern) && binding.Pattern != "#"):
			link.Ambiguous, reasons = true, append(reasons, "bound at "+binding.Place()+" if the key, which is not constant, fits")
		default:
			reasons = append(reasons, "bound at "+binding.Place())
		}
		link.To = append(link.To, e)
	}
	if link.Why = strings.Join(slices.Compact(reasons), ", "); link.To == nil {
		link.Why = "nothing here consumes it"
	}
	return link
}

// bindings adds the queues that a message reaches from an exchange, also through other exchanges.
func bindings(message *End, exchange string, ends []*End, queues map[string]*End, seen map[string]bool) {
	seen[exchange] = true
	kind := kindOf(exchange, ends)
	for _, e := range ends {
		if e.Kind != Binds || e.Protocol != message.Protocol || e.Exchange != exchange {
			continue
		}
		var fits bool
		switch {
		case kind == "fanout" || kind == "headers" || isHole(e.Pattern) || isHole(message.Pattern):
			fits = true
		case kind == "direct" && !holePattern.MatchString(e.Pattern+message.Pattern):
			fits = e.Pattern == message.Pattern
		default:
			// Where no code declares the exchange, an empty key is taken for a fanout's.
			fits = kind == "" && e.Pattern == "" || matchTopic(AMQP, e.Pattern, message.Pattern)
		}
		if fits && e.Target == "" {
			queues[e.Queue] = e
		} else if fits && !seen[e.Target] {
			bindings(message, e.Target, ends, queues, seen)
		}
	}
}

// kindOf returns the kind of an exchange, or "" if nothing says it.
func kindOf(exchange string, ends []*End) string {
	for _, e := range ends {
		if e.Kind == Declares && e.Exchange == exchange && e.Pattern != "" {
			return e.Pattern
		}
	}
	if builtIn, ok := strings.CutPrefix(exchange, "amq."); ok {
		return builtIn
	}
	return ""
}

// isHole reports whether nothing of a key is constant.
func isHole(key string) bool { return key != "" && holePattern.FindString(key) == key }

var holePattern = regexp.MustCompile(`\$?\{[^}]*\}`)

// matchTopic reports whether a subscription may receive a topic. A hole stands for one word.
func matchTopic(protocol, pattern, topic string) bool {
	if protocol == Kafka && strings.HasPrefix(pattern, "^") {
		matched, _ := regexp.MatchString(pattern, topic) // one that Go cannot read fits nothing
		return matched
	}
	if pattern == topic || protocol != NATS && protocol != AMQP || strings.HasPrefix(pattern, "${") || strings.HasPrefix(topic, "${") {
		return pattern == topic
	}
	words := func(s string) []string { return strings.Split(holePattern.ReplaceAllString(s, "*"), ".") }
	have := words(topic)
	// fits[i] says whether the pattern so far can stand for the first i words.
	fits := make([]bool, len(have)+1)
	fits[0] = true
	for _, want := range words(pattern) {
		switch {
		case protocol == AMQP && want == "#":
			for i := range have {
				fits[i+1] = fits[i+1] || fits[i]
			}
		case protocol == NATS && want == ">":
			return slices.Contains(fits[:len(have)], true)
		default:
			for i, word := range slices.Backward(have) {
				fits[i+1] = fits[i] && (want == word || want == "*" || word == "*")
			}
			fits[0] = false
		}
	}
	return fits[len(have)]
}
