const ARGUMENTS = String.raw`\b[^;|&\n]*`;
const command = (names: string, rest = ""): RegExp =>
  new RegExp(String.raw`(^|[\s;|&(\x60/\\"'])(${names})(?![\w./-])${rest}`);

const DANGERS: [RegExp, string][] = [
  [command("rm|shred|unlink|truncate"), "deletes data"],
  [command("find|rsync", String.raw`${ARGUMENTS}\s--?delete`), "deletes files"],
  [
    command(String.raw`mkfs(\.\w+)?|mkswap|wipefs|blkdiscard|[sc]?fdisk(?! -l)|s?gdisk|parted|[lvp][vg]remove`),
    "can erase a disk",
  ],
  [command("dd", String.raw`${ARGUMENTS}\sof=`), "overwrites a file or disk"],
  [
    command(
      "git",
      String.raw`${ARGUMENTS}\s(reset${ARGUMENTS}--hard|clean\s|restore\s|checkout${ARGUMENTS}\s(--|\.|-f)(\s|$)|push${ARGUMENTS}\s(-f|--force|--delete|\+)|branch${ARGUMENTS}\s-D|stash (drop|clear))`,
    ),
    "discards work in git",
  ],
  [
    command("chmod|chown|chgrp", String.raw`${ARGUMENTS}\s(-\w*R|--recursive)`),
    "changes permissions throughout a folder",
  ],
  [command("kill|pkill|killall|shutdown|reboot|poweroff|halt"), "stops programs or the machine"],
  [
    command(
      "docker|podman|kubectl|terraform|helm|aws|gcloud|az|zfs|zpool|btrfs|apt|apt-get|dnf|yum|zypper|snap|brew|pip3?",
      String.raw`${ARGUMENTS}\s(prune|rmi|delete|destroy|purge|(auto)?remove|uninstall|down -v)`,
    ),
    "removes software, resources or their data",
  ],
  [command("pacman", String.raw`\s+-R`), "removes software"],
  [command("systemctl|service", String.raw`${ARGUMENTS}\s(stop|disable|mask)\b`), "stops a service"],
  [command("ip6?tables|nft|ufw", String.raw`${ARGUMENTS}\s(-F|(--)?flush|reset|disable)\b`), "clears the firewall"],
  [command("chmod", String.raw`${ARGUMENTS}\s0?(777|666|000)\s`), "gives a file to everyone or to nobody"],
  [command("tee", String.raw`\s+(?!-\w*a|--append|/dev/null)\S`), "overwrites a file"],
  [command("userdel|dropdb|crontab -r"), "deletes data"],
  [command("mv|cp|ln", String.raw`${ARGUMENTS}\s(-[a-z]*f|--force)`), "overwrites files"],
  [/\b(drop\s+(table|database|schema)|delete\s+from|truncate\s+table|flushall)\b/i, "deletes from a database"],
  [
    /\b(curl|wget)\b.*\|\s*(sudo\s+(-\S+\s+)*)?(\w*sh|python3?)\b|\wsh\b.*[<$]\((curl|wget)\b/,
    "runs code from the network",
  ],
  [command("sed|perl", String.raw`${ARGUMENTS}\s(-[a-zA-Z]*i|--in-place)`), "rewrites files in place"],
  [/(?<![>=-])>(?![>&=(])\|?\s*(?!\/dev\/(null|std|tty))[^\s>]/, "overwrites a file"],
];

/** What a command may destroy, judged by its look. A command that passes is not thereby safe. */
export function dangerOf(commandLine: string): string | undefined {
  return DANGERS.find(([pattern]) => pattern.test(commandLine))?.[1];
}
