package config

// Embeddings names the model that search may send declarations to.
type Embeddings struct {
	// Provider is "openai", for any endpoint with that API, or "voyage".
	Provider string `toml:"provider"`
	URL      string `toml:"url"`
	Model    string `toml:"model"`
	// KeyEnv names the environment variable that holds the API key.
	KeyEnv     string `toml:"key_env"`
	Dimensions int    `toml:"dimensions"`
	// The prefixes are put before each text, for the models that expect one.
	QueryPrefix    string `toml:"query_prefix"`
	DocumentPrefix string `toml:"document_prefix"`
	// WaitSeconds is how long a search waits for declarations to be embedded; 0 means 10.
	WaitSeconds int `toml:"wait_seconds"`
}

// IsOn reports whether the user has named an embedder.
func (e Embeddings) IsOn() bool { return e.Provider != "" || e.URL != "" || e.Model != "" }
