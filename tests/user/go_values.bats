#!/usr/bin/env bats
# The names and values of Go, from fixtures/languages/gomod.
# bats file_tags=any-kernel
# shellcheck disable=SC2016,SC2034,SC2154 # $in is xprobe's; the helpers use and set variables

load ../helpers
load ../languages
load ../results

variants=(go-O0 go-O2)

@test "methods, import paths and closures need no quotes" {
	in_each -p 'main.(*Cart).Add' -p 'main.Item.*' -p 'main.main.func1 number' -p main.cold \
		-p 'example.com/shop/lib.v2.(*Server).Serve path' -p 'escaped=example.com/shop/lib%2ev2.(*Server).S*' <<-'EOF'
			main.(*Cart).Add
			main.(*Cart).Add
			main.Item.Cost
			main.main.func1  number=7
			main.cold
			example.com/shop/lib.v2.(*Server).Serve  path="/index"
			escaped
		EOF
	same "$("$xprobe" -q -x "$programs/go-O2" -F 'main.(*Cart).*')" 'main.(*Cart).Add'
	every_listed_name_resolves go-O2 'main.*'
	refused 1 "$xprobe" -n -x "$programs/go-O2" -p greet
	contains "$stderr" "did you mean 'main.greet'?"
}

@test "a generic function fires once for each call, and its type arguments pick a shape" {
	in_each -p 'main.(*Stack).Push item' -p 'main.Last items.len' -p 'words=main.Last[string] items' <<-'EOF'
		main.(*Stack).Push  item=1
		main.(*Stack).Push  item="one"
		main.Last  len=20
		main.Last  len=2
		words  items={"a", "b"}
		main.Last  len=2
	EOF
}

@test "strings are text, slices are lists, and a dot goes through pointers" {
	in_each -p 'main.(*Cart).Add cart.Next.Owner cart.Items item' -p 'main.greet name' \
		-p 'main.sum numbers numbers[2]' -p 'main.write data line=data:string shop main.shop' <<-'EOF'
			main.(*Cart).Add  Owner="bob" Items={} item={Name="tea", Price=3}
			main.(*Cart).Add  Owner="bob" Items={{Name="tea", Price=3}} item={Name="jam", Price=5}
			main.greet  name="hello"
			main.greet  name=""
			main.greet  name="hello\x00you"
			main.greet  name="hello"
			main.sum  numbers={1, 2, 3} numbers[2]=3
			main.sum  numbers={} numbers[2]=<index out of range>
			main.sum  numbers={1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16...} numbers[2]=3
			main.write  data=x"474554" line="GET" shop="corner" main.shop="corner"
		EOF
}

@test "a string ends at its length in a filter and in a key" {
	gather -p 'equal=main.greet if name == "hello" => count()' -p 'empty=main.greet if name == "" => count()' \
		-p 'keyed=main.greet => count() by name' -- "$programs/go-O2"
	expect "$(results '[.event, .key.name, .value]' | LC_ALL=C sort)" <<-'EOF'
		["empty",null,1]
		["equal",null,2]
		["keyed","",1]
		["keyed","hello",2]
		["keyed","hello\u0000you",1]
	EOF
}

@test "a closure's variable is not taken for the package's" {
	in_each -p 'a=main.go;*captured shop' <<<'a  shop="inner"'
	local probe
	for probe in 'main.enclose.func1 total' 'main.enclose.func2 shop' 'main.enclose total'; do
		refused 1 "$xprobe" -n -x "$programs/go-O2" -p "$probe"
		contains "$stderr" "the package's variable is main.${probe#* }"
	done
}

@test "a line fires once for each run of its statement, without a warning if it is not optimised" {
	local probes=(-p 'once=main.go;*once' -p 'each=main.go;*each' -p 'choose=main.go;*choose' -p 'first=main.go;*first')
	variants=(go-O0)
	in_each "${probes[@]}" <<<"$(printf '%s\n' once each choose first each choose each choose first)"
	run -0 --separate-stderr "$xprobe" -n -x "$programs/go-O0" "${probes[@]}"
	same "$stderr" ''
}
