#!/usr/bin/env bats
# The names and values of Rust, from fixtures/languages/traits.rs.
# bats file_tags=any-kernel
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # $retval and the like are xprobe's; the helpers use and set variables

load ../helpers
load ../languages
load ../results

variants=(rust-O0 rust-O2 rust-v0)

@test "a function goes by its path, its type or its trait, in either mangling and without DWARF" {
	variants+=(rust-symbols)
	in_each -p traits::shop::Cart::add -p Tea::price -p Priced::price -p '<Cart as Priced>::price' \
		-p '<traits::Tea as core::fmt::Display>::fmt' -p 'shop::tw*' <<-'EOF'
			traits::shop::Cart::add
			Tea::price
			Priced::price
			Priced::price
			<Cart as Priced>::price
			<traits::Tea as core::fmt::Display>::fmt
			traits::shop::twice
			traits::shop::twice
		EOF
}

@test "a generic name covers every instance and inlined copy, and arguments pick one" {
	in_each -p Cart::touch -p 'shop::twice value' -p 'twice::<u64>' -p 'Stack::push item' -p 'Stack::push<i64>' <<-'EOF'
		Cart::touch
		shop::twice  value=21
		shop::twice  value=5
		twice::<u64>
		Stack::push  item=1
		Stack::push  item=-1
		Stack::push<i64>
	EOF
}

@test "strings are text, and slices and vectors are lists" {
	in_each -p 'greet name name.len' -p 'own text after' -p 'traits::sum numbers numbers[2]' \
		-p 'listed $params words[1] line=data:string' -p 'traits::open path' <<-'EOF'
			greet  name="hello" len=5
			greet  name="" len=0
			greet  name="hello\x00you" len=9
			own  text="mine" after=9
			traits::sum  numbers={1, 2, 3} numbers[2]=3
			traits::sum  numbers={} numbers[2]=<index out of range>
			traits::sum  numbers={1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16...} numbers[2]=3
			listed  words={"x", "yz"} data=x"474554" words[1]="yz" line="GET"
			traits::open  path="/etc/hosts"
			traits::open  path="/etc/hosts"
		EOF
}

@test "references, tuples, statics and plain numbers are read" {
	in_each -p 'Cart::add self self.count self.pair.1 number shop::OPENED' \
		-p 'mixed flag small level wide if level == Level::High' <<-'EOF'
			Cart::add  self={owner="ann", count=4, pair={__0=1, __1=-2}} count=4 self.pair.1=-2 number=3 shop::OPENED=12
			mixed  flag=true small=-3 level=High wide=@(18446744073709551616|<optimized out>)
		EOF
}

@test "an enum shows the variant that it holds" {
	in_each -p 'traits::maybe $params number.Some' -p 'halve number' -p 'traits::step step' \
		-p 'moves=traits::step step.Move.y if step == "Move"' -p 'traits::open outcome' <<-'EOF'
			traits::maybe  number=Some(-5) text=None Some=-5
			traits::maybe  number=None text=Some("yes") Some=<another variant>
			halve  number=Some(7)
			halve  number=None
			traits::step  step=Stop
			traits::step  step=Say("hi")
			traits::step  step=Move{x=1, y=-1}
			moves  y=-1
			traits::open  outcome=Ok(None)
			traits::open  outcome=Err("lost")
		EOF
}

@test "enums and lists in JSON, as keys and in marks" {
	gather -p 'traits::step step' -p 'traits::sum numbers' -- "$programs/rust-O2"
	expect "$(events '[.args[], .errors[]?]')" <<-'EOF'
		[[1,2,3]]
		[[]]
		[[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16],"truncated"]
		["Stop"]
		[{"Say":"hi"}]
		[{"Move":{"x":1,"y":-1}}]
	EOF
	gather -p 'traits::maybe => count() by text' -- "$programs/rust-O2"
	same "$(results '[.key.text, .value]' | LC_ALL=C sort | xargs -d '\n')" '["None",1] [{"Some":"yes"},1]'
	variants=(rust-O2)
	in_each -p 'last=traits::maybe text => mark($tid)' -p 'halve last.text if $since(last, $tid) > 0' <<<'halve  text=Some("yes")'
}

@test "at a return, parameters and strings are right, and what Rust's convention hides is marked" {
	in_each -p 'Cart::add%return number $retval' -p 'greet%return name $retval if name == "hello"' \
		-p 'shout%return times $retval' -p 'halve%return number $retval.0' \
		-p 'traits::make%return $retval.name $retval.path $retval.word $retval.numbers $retval.tea.0' <<-'EOF'
			Cart::add__return  number=3 $retval=7
			greet__return  name="hello" $retval="ello"
			shout__return  times=2 $retval="annann"
			halve__return  number=Some(7) $retval.0=<unsupported location>
			halve__return  number=None $retval.0=<unsupported location>
			traits::make__return  name="box" path="/tmp" word="os" numbers={1, 2} $retval.tea.0=8
		EOF
}

@test "frames and -F have paths without hashes" {
	gather -p 'Tea::price $ustack' -- "$programs/rust-O0"
	same "$(events '[.args."$ustack"[:2][].symbol]')" '["<traits::Tea as traits::Priced>::price","traits::main"]'
	expect "$("$xprobe" -q -x "$programs/rust-O2" -F 'traits::shop::Cart::*')" <<-'EOF'
		<traits::shop::Cart as traits::Priced>::price
		traits::shop::Cart::add
		traits::shop::Cart::touch
	EOF
	every_listed_name_resolves rust-v0 '::traits::shop::* | Tea::*'
}

@test "a negative enumerator can be compared" {
	in_each -p 'mixed small if level == Level::Low' <<<'mixed  small=4'
}

@test "a value that was moved into a function is shown at its return as it came" {
	in_each -p 'own%return text after' <<<'own__return  text="mine" after=9'
}
