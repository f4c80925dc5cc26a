package config

// NoInstallVariable, when on, forbids installing servers and downloading dependencies.
const NoInstallVariable = "SEXTANT_NO_INSTALL"

// IsOn reports whether the value of a variable such as [NoInstallVariable] turns it on.
func IsOn(value string) bool { return value != "" && value != "0" && value != "false" }
