import { realpath } from "node:fs/promises";

const KEY_FILES = [
  /\/(\.env(\.(?!example$|sample$|template$)[^/]*)?|[^/]*\.env|\.envrc)$/,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|gpg|ovpn|tfstate|tfvars)(\.(bak|backup|old|orig))?$/,
  /\/(id_(rsa|dsa|ecdsa|ed25519)|ssh_host_\w+_key)[^/]*(?<!\.pub)$/,
  /\/\.ssh\/(?!config$|known_hosts$)[^/]*(?<!\.pub)$/,
  /\/\.(gnupg|aws|azure|kube|docker|password-store)\/|\/(gcloud|gh|keyrings|rclone|wireguard|system-connections|secrets|ssl\/private)\//,
  /\/\.?(netrc|pgpass|my\.cnf|npmrc|pypirc|htpasswd|s3cfg|g?shadow-?|kubeconfig|auth\.json|logins\.json|cookies[^/]*)$/,
  /[/._-](credentials?|secrets?|tokens?|passwords?|api[_-]?keys?)(\.(json|ya?ml|toml|txt|ini|conf|cfg|csv|xml))?$/,
  /[/._]\w*history$|\/naisys\/terminals\//,
  /^\/proc\/(\d+\/(task\/\d+\/)?(environ|cmdline|mem)|kcore|kmsg)$/,
].map((pattern) => new RegExp(pattern, "i"));

/** Whether a file's name, or that of the file it links to, says that it holds secrets. */
export async function isKeyFile(path: string): Promise<boolean> {
  const names = [path, await realpath(path)];
  return KEY_FILES.some((pattern) => names.some((name) => pattern.test(name)));
}
