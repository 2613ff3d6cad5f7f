# SPDX-License-Identifier: BSD-3-Clause
# The Debian packaging keeps up with the rest. tests/release builds the package.

load helpers
load setup

@test "the package has the version of the commands" {
    assert_contains "$(head -n 1 "$TOP/debian/changelog")" "($(hpcrun -V | awk '{ print $NF }'))"
}

@test "the package depends on all that the build needs" {
    local package depends
    depends=$(sed -n '/^Build-Depends:/,/^Standards/p' "$TOP/debian/control" | tr ',\n' ' ')
    for package in $(packages_for build); do
        case $package in
        autoconf | automake | gcc | libc6-dev | make) ;; # debhelper and build-essential bring these
        nodejs | npm) ;;                                 # a tarball has the page
        *) assert_contains "$depends" " $package " ;;
        esac
    done
}
