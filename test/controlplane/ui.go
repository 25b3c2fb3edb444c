package controlplane

import (
	"context"
	"errors"
	"regexp"
)

// StartUI runs `tidetable ui` as a user, and returns the URL that it prints.
func (c *ControlPlane) StartUI(ctx context.Context, user *User, args ...string) (url string, _ *Process, err error) {
	binary, err := Tidetable()
	if err != nil {
		return "", nil, err
	}
	process, err := c.Run(binary, append([]string{"ui", "--kubeconfig=" + user.Kubeconfig}, args...)...)
	if err != nil {
		return "", nil, err
	}
	err = process.Await(ctx, func() error {
		if url = regexp.MustCompile(`(?m)^http://\S+/$`).FindString(process.Log()); url == "" {
			return errors.New("tidetable ui has printed no URL")
		}
		return nil
	})
	return url, process, err
}
