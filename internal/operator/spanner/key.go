package spanner

import (
	"bytes"
	"crypto/rsa"
	"encoding/json"
	"errors"

	"k8s.io/client-go/util/keyutil"

	"tidetable.dev/tidetable/internal/engine/sizing"
)

const (
	tokenURL       = "https://oauth2.googleapis.com/token"
	legacyTokenURL = "https://accounts.google.com/o/oauth2/token" // in keys made before 2018
	universe       = "googleapis.com"
)

// serviceAccountKey is all that is taken from a tenant's JSON. Credential files can name files, commands and
// URLs, so the JSON itself never reaches Google's libraries.
type serviceAccountKey struct {
	Email      string `json:"client_email"`
	ID         string `json:"private_key_id"`
	PrivateKey string `json:"private_key"`
}

// parseKey's errors quote nothing from the Secret, because they end up in status.
func parseKey(data []byte) (serviceAccountKey, error) {
	var file struct {
		serviceAccountKey
		Type     string `json:"type"`
		TokenURL string `json:"token_uri"`
		Universe string `json:"universe_domain"`
	}
	refuse := func(cause string) (serviceAccountKey, error) { return serviceAccountKey{}, errors.New(cause) }
	switch err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file); {
	case err != nil:
		return refuse("it is not a JSON key file")
	case file.Type != "service_account":
		return refuse("its type is not service_account, the only kind of credential that is accepted")
	case file.TokenURL != "" && file.TokenURL != tokenURL && file.TokenURL != legacyTokenURL:
		return refuse("its token_uri is not " + tokenURL)
	case file.Universe != "" && file.Universe != universe:
		return refuse("its universe_domain is not " + universe)
	case sizing.Account.Check(file.Email) != nil:
		return refuse("its client_email is not a service account's address")
	}
	private, _ := keyutil.ParsePrivateKeyPEM([]byte(file.PrivateKey))
	if _, ok := private.(*rsa.PrivateKey); !ok {
		return refuse("its private_key is not an RSA key in PEM")
	}
	return file.serviceAccountKey, nil
}
