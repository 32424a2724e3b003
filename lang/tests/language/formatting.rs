//! The formatter.

use fastrand::Rng;
use vxs_lang::format;

use super::{assert_same, lower};

const UNTIDY: &str = r#"

vxs   1
import   "std/colors"   as colors
export  let  n=-2*-(1+2)   // six
param roof=flat choices=[ flat,pitched ]
fn  half( x )=x/2
define-part   name = hull{


 # the body
	fill-box z=2 x=(n - 6) y = 1 color=#AABBCC width=2 height=half(4) depth=[1,2][1]
for i in 0 .. 2{set-voxel at=( i,0,-i ) color=(if !(i>0)&&true then colors.red else #000000)}
if(n>1){
line from=(0, // start
0,0) to=(
1,1,1
) color=colors . blue
}else{
}

}
assert(n==6)"n is { n+1 }"
"#;

const TIDY: &str = r#"vxs 1
import "std/colors" as colors
export let n = -2 * -(1 + 2)   // six
param roof = flat choices=[flat, pitched]
fn half(x) = x / 2
define-part hull {
  # the body
  fill-box at=(n - 6, 1, 2) color=#aabbcc size=(2, half(4), [1, 2][1])
  for i in 0..2 { set-voxel at=(i, 0, -i) color=(if !(i > 0) && true then colors.red else #000000) }
  if (n > 1) {
    line from=(0, // start
      0, 0) to=(
      1, 1, 1
    ) color=colors.blue
  } else {
  }
}
assert (n == 6) "n is {n + 1}"
"#;

#[test]
fn the_layout() {
    assert_eq!(format(UNTIDY).unwrap(), TIDY);
    assert_eq!(format(TIDY).unwrap(), TIDY);
    assert_eq!(format(&UNTIDY.replace('\n', "\r\n")).unwrap(), TIDY.replace('\n', "\r\n"));
    assert_same(UNTIDY, TIDY);
}

#[test]
fn a_file_with_syntax_errors_is_refused() {
    assert_eq!(format("let a = (\nlet b = ]").unwrap_err().len(), 2);
}

#[test]
fn comments_and_the_model_survive_wherever_a_comment_is_put() {
    let mut tried = 0;
    for seed in 0..400 {
        let mut source = UNTIDY.to_owned();
        let place = Rng::with_seed(seed).usize(..source.len());
        source.insert_str(place, " // kept\n");
        if !lower(&source).diagnostics.is_empty() {
            continue;
        }
        let formatted = format(&source).unwrap();
        assert_eq!(formatted.matches("//").count(), source.matches("//").count(), "{source}");
        assert_eq!(format(&formatted).unwrap(), formatted, "{source}");
        assert_same(&formatted, &source);
        tried += 1;
    }
    assert!(tried > 50, "only {tried} of the scripts were valid");
}
