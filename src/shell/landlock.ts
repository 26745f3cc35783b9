/**
 * Perl, as Node cannot make these system calls. It runs its arguments cut off from the Unix sockets that were made
 * outside, as far as the kernel's Landlock can: abstract ones from version 6, and those with a path from version 9.
 * Any rule about files forbids moving them between folders, so that is allowed by name (REFER).
 */
export const LANDLOCK_SCRIPT = String.raw`
my ($CREATE, $ADD_RULE, $RESTRICT, $REFER, $RESOLVE_UNIX) = (444, 445, 446, 1 << 13, 1 << 16);
my $version = syscall($CREATE, 0, 0, 1);
if ($version >= 6) {
  my $attributes = pack("QQQ", $version >= 9 ? $REFER | $RESOLVE_UNIX : 0, 0, 1);
  my $rules = syscall($CREATE, $attributes, 24, 0);
  if ($version >= 9) {
    open(my $root, "<", "/") or die "landlock: $!\n";
    my $rule = pack("Ql", $REFER, fileno $root);
    syscall($ADD_RULE, $rules, 1, $rule, 0) == 0 or die "landlock: $!\n";
  }
  syscall($RESTRICT, $rules, 0) == 0 or die "landlock: $!\n";
}
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\n";
`;
