#!/usr/bin/env bats
# The names and values of C++, from fixtures/languages/classes.cc.
# bats file_tags=any-kernel
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # $retval and the like are xprobe's; the helpers use and set variables

load ../helpers
load ../languages
load ../results

variants=(g++-O0 g++-O2 clang++-O0 clang++-O2)

@test "a function goes by any tail of its name, or by its symbol, with or without DWARF" {
	variants+=(g++-symbols)
	in_each -p shop::Cart::get -p Cart::get -p get -p ::get -p shop::get -p _ZN4shop3getEv \
		-p 'shop::*::des*' -p 'pair={Cart::set,Cart::add(int)}' <<-'EOF'
			shop::Cart::get
			Cart::get
			get
			pair
			pair
			shop::Cart::describe
			get
			shop::get
			_ZN4shop3getEv
			get
			::get
		EOF
}

@test "every overload and instance fires, and a signature or arguments pick one" {
	variants+=(g++-symbols)
	in_each -p Cart::add -p 'add(int)' -p 'add(const char *)' -p 'add(std::string const&, size_t)' \
		-p 'twice $func' -p 'twice<unsigned long>' -p Box::put -p 'Box<long int>::put' <<-'EOF'
			Cart::add
			add(int)
			Cart::add
			add(const char *)
			Cart::add
			add(std::string const&, size_t)
			twice  $func=shop::twice<int>
			twice  $func=shop::twice<unsigned long>
			twice<unsigned long>
			Box::put
			Box<long int>::put
			Box::put
		EOF
}

@test "operators need no quotes" {
	in_each -p 'Cart::operator+= number' -p 'operator== other.count' -p 'Cart::operator() number' \
		-p 'Cart::operator*%return $retval' -p 'Cart::operator bool%return $retval' <<-'EOF'
			Cart::operator+=  number=2
			operator==  count=7
			Cart::operator()  number=3
			Cart::operator*__return  $retval=-7
			Cart::operator bool__return  $retval=false
		EOF
}

@test "inlined copies fire by a qualified name, a symbol and a signature" {
	in_each -p 'shop::Cart::touch number' -p _ZN4shop4Cart5touchEi -p 'hidden(int) number' \
		-p 'other=hidden(const Cart*)' <<-'EOF'
			shop::Cart::touch  number=6
			_ZN4shop4Cart5touchEi
			hidden(int)  number=8
			other
		EOF
}

@test "a constructor, a destructor and a method behind a thunk fire once for each call" {
	variants+=(g++-symbols g++-Os)
	in_each -p Cart::Cart -p Leaf::~Leaf -p Cart::~Cart -p Diamond::Diamond -p Diamond::turn -p Diamond::~Diamond <<-'EOF'
		Cart::Cart
		Cart::~Cart
		Diamond::Diamond
		Diamond::turn
		Diamond::Diamond
		Diamond::~Diamond
		Diamond::Diamond
		Diamond::~Diamond
		Leaf::~Leaf
		Diamond::~Diamond
	EOF
}

@test "a bare name is a local, then a member, then a static, then a namespace's, then a global" {
	in_each -p 'Cart::get count flags made most limit ::count shop::count Cart::made' \
		-p 'Cart::set count this->count' -p 'shop::get count opened' -p '::get count shop::opened' <<-'EOF'
			Cart::get  count=4 flags=5 made=1 most=40 limit=2 ::count=1 shop::count=3 Cart::made=1
			Cart::set  count=9 this->count=7
			shop::get  count=3 opened=12
			::get  count=1 shop::opened=12
		EOF
	refused 1 "$xprobe" -n -x "$programs/g++-O2" -p '::get opened'
	contains "$stderr" "no variable 'opened'" shop::opened
}

@test "enumerators go with or without their scopes" {
	in_each -p 'a=shop::sort kind colour if kind == Kind::Small && colour == shop::Green' \
		-p 'b=shop::sort kind if kind == Large && colour == Red' <<-'EOF'
			a  kind=Small colour=Green
			b  kind=Large
		EOF
}

@test "the members of bases are found, and a name that two have is refused" {
	in_each -p 'Both::look *this shadowed right Right::id this->Left::left' -p 'North::look root *this' \
		-p 'reach remote->far ((shop::Remote*)remote)->far+1' <<-'EOF'
			Both::look  *this={Left::id=1, left=10, Left::shadowed=11, Right::id=2, right=20, shadowed=30} shadowed=30 right=20 Right::id=2 Left::left=10
			North::look  root=100 *this={root=100, north=200}
			North::look  root=100 *this={root=100, north=200}
			reach  far=77 ((shop::Remote*)remote)->far+1=78
		EOF
	refused 1 "$xprobe" -n -x "$programs/g++-O2" -p 'Both::look id'
	contains "$stderr" 'several bases' Left::id Right::id
}

@test "a virtual base is shown once, and not before its constructor has run" {
	in_each -p 'Diamond::Diamond root' -c 1 <<<'Diamond::Diamond  root=<unsupported location>'
	variants=(g++-O0 clang++-O0)
	in_each -p 'Diamond::turn *this' <<<'Diamond::turn  *this={root=100, north=200, south=300, diamond=400}'
}

@test "references, strings and vectors are shown as what they hold" {
	variants+=(clang++-17)
	in_each -p 'Cart::get owner' -p 'bump number both.left' -p 'by_value text after' \
		-p 'by_reference text text.len text[2]:char' -p 'by_view text text:string(2)' -p 'listed $params words[1]' <<-'EOF'
			Cart::get  owner="ann"
			bump  number=5 left=10
			by_value  text="short" after=1
			by_value  text="long enough to be on the heap" after=2
			by_reference  text="a" len=1 text[2]=<index out of range>
			by_reference  text="" len=0 text[2]=<index out of range>
			by_reference  text="a\x00b" len=3 text[2]='b'
			by_view  text="hello" text:string(2)="he"
			listed  numbers={1, 2, 3} words={"x", "yz"} words[1]="yz"
		EOF
}

@test "a string that is returned is text" {
	in_each -p 'Cart::describe%return width owner $retval' -p 'owner_of%return $retval' \
		-p 'by_value%return $entry(text) after if after == 1' -p 'by_view%return text $retval' <<-'EOF'
			Cart::describe__return  width=2 owner="ann" $retval="ann.."
			owner_of__return  $retval="ann"
			by_value__return  $entry(text)="short" after=1
			by_view__return  text="hello" $retval="ello"
		EOF
}

@test "strings work in filters and keys" {
	in_each -p 'by_value after if text ~ "*heap"' -p 'by_reference text if text == "a"' \
		-p 'by_view if text == "hello"' -p 'never=by_view if text == "hello, world" || text ~ "*,*"' <<-'EOF'
			by_value  after=2
			by_reference  text="a"
			by_view
		EOF
	gather -p 'by_reference => count() by text' -- "$programs/clang++-O2"
	same "$(results '[.key.text, .value]' | LC_ALL=C sort | xargs -d '\n')" '["",1] ["a",1] ["a\u0000b",1]'
}

@test "names are shown demangled, unless --no-demangle says otherwise" {
	local program=$programs/g++-O0 probe='pointed callback:symbol $ustack'
	gather -p "$probe" -p 'Cart::touch $ustack' -- "$program"
	expect "$(events '[.args.callback, .args."$ustack"[:2][].symbol]')" <<-'EOF'
		[null,"shop::Cart::touch","use_cart"]
		["bump","pointed","use_bases"]
	EOF
	same "$(events 'select(.event == "pointed").site')" 'pointed(void (*)(int&, Both&))+0'
	gather --no-demangle -p "$probe" -- "$program"
	same "$(events '[.site, .args.callback, .args."$ustack"[1].symbol]')" \
		'["_Z7pointedPFvRiR4BothE+0","_Z4bumpRiR4Both","_ZL9use_basesv"]'

	expect "$("$xprobe" -q -x "$program" -F 'Cart::add | touch')" <<-'EOF'
		shop::Cart::add(char const*)
		shop::Cart::add(int)
		shop::Cart::add(std::string const&, unsigned long)
		shop::Cart::touch(int)
	EOF
	same "$("$xprobe" -q -x "$program" --no-demangle -F '*Cart3get*')" _ZNK4shop4Cart3getEv
}

@test "each name that -F lists can be probed as it is printed" {
	every_listed_name_resolves g++-O2 '*'
	every_listed_name_resolves clang++-O0 '*'
}

@test "lines count from a qualified name, and tracefs gets names that it accepts" {
	in_each -p 'Cart::get:3 count' <<<'Cart::get_L3  count=4'
	run -0 "$xprobe" -q -x "$programs/g++-O2" -D 'Cart::operator+= number' -D 'twice<int>%return' -D 'by_reference text'
	expect "$(cut -d ' ' -f 1,3 <<<"$output")" <<-'EOF'
		p:probe_g/Cart_operator number=%si:s32
		r:probe_g/twice_int___return
		p:probe_g/by_reference text=+0(+0(%di)):string
	EOF
	refused 1 "$xprobe" -x "$programs/g++-O2" -D 'by_view text'
	contains "$stderr" 'takes no length'
}

@test "a wrong class, signature or spelling gets the nearest name" {
	local probe
	for probe in Basket::describe 'Cart::describe(long)' Cart::descirbe; do
		refused 1 "$xprobe" -n -x "$programs/g++-O2" -p "$probe"
		matches "$stderr" "did you mean '(shop::)?Cart::describe"
	done
}
