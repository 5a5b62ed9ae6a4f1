#!/usr/bin/env bats
# Mistakes in filters and actions, which are found before anything is attached.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's or jq's; helpers.bash sets variables

load ../helpers
load ../results

@test "each mistake is explained in the user's terms, and nothing is touched" {
	local status probe message hint
	while IFS='#' read -r status probe message hint; do
		refused_untouched "$status" "$xprobe" -x "$numbers" -p 'io=tick at=i => mark(i)' -p 'raw=tick r=$arg1 => mark(i)' \
			-p 'both=tick v=i => mark(i)' -p 'both=tick v=i+1L => mark(i)' -p "$probe" "${witnesses[@]}"
		contains "$stderr" "$message" "$hint" "  $probe"
	done <<-'EOF'
		1#text => sum(s)#'s' has type 'const char *', so it is not an integer#count() by s
		1#text if *note#it is not a number#need an integer or a pointer
		1#text if $comm#a string is not a number#compare with ==, != and ~
		2#text if s < "a"#strings have no order#==, != and ~
		1#number if n == "a"#cannot be compared with a string#without quotes
		2#text if s ~ previous#needs a pattern in quotes#"*.conf"
		2#text if s ~ "[a"#without its ']'#[[]
		1#number if parity == "ODDD"#is called 'ODDD'#did you mean 'ODD'?
		1#number => hist($arg1)#has no type#$arg1:s32
		2#number if n / 0#division by zero#always 0
		2#number => sum(n % (1 - 1))#division by zero#always 0
		2#number => sum($retval)#known only at a return#add %return
		2#number => hist($since(oi, n))#a mark called 'oi'#did you mean 'io'?
		2#number => hist($since(io, n, u))#has 1 key, not 2#in the same order
		1#text => hist($since(io, s))#this key is a string#(void *)
		2#number io.b if $since(io, n)#keeps no value called 'b'#Kept: at
		2#number => lhist(n, 0, 1000000, 1)#1000000 buckets, and the limit is 1000#STEP of 1000
		2#number => lhist(n, 10, 0, 1)#HIGH must be above its LOW#lhist(n, 0, 100, 10)
		2#number => lhist(n, 0, 10, 0)#STEP must be 1 or more#lhist(n, 0, 100, 10)
		1#number => count() by $kstack#has no kernel stack#$ustack
		1#number if $in(numbr)#no function 'numbr'#did you mean 'number'?
		1#number n:path#cannot be read as path#struct file
		1#number if $since(raw, n) => sum(raw.r)#'raw.r' has no type#raw.r:s32
		1#number both.v if $since(both, n)#kept as 'int' at one site#v=EXPR:s64
		1#text if s:sockaddr == "a"#does not have the text#sin_port:be16
		2#number if n = 3#unexpected '='#compare with ==
		2#number if n & 3 == 1#needs parentheses#(a & b) == c
		2#number => cuont()#no action 'cuont'#did you mean 'count'?
		2#number => count(n)#takes no value#count() by VALUE
		2#number => mark(n) by u#no use for 'by'#mark(KEY, KEY)
	EOF
}

@test "a key that is too large, with the cure" {
	refused 2 "$xprobe" -n -x "$numbers" --max-string 8K -p 'text => count() by s, previous'
	contains "$stderr" 'this key is too large' 'the limit is 8192' 'string(64)'
	run -0 "$xprobe" -n -x "$numbers" --max-string 8K -p 'text => count() by s:string(64), previous:string(64)'
}

@test "options that do not go with the probes" {
	refused_untouched 2 "$xprobe" -x "$numbers" --format prometheus -p 'number n' "${witnesses[@]}"
	contains "$stderr" 'has no events' '=> count()'
	refused_untouched 2 "$xprobe" -x "$numbers" -c 3 -p 'number => count()' "${witnesses[@]}"
	contains "$stderr" '-c counts events' '-i 1s'
	refused 1 "$xprobe" -x "$numbers" -D 'number if n > 1'
	contains "$stderr" 'no filter and no actions' 'trace it with -p'
}

@test "-n shows where a filter, an operand and a key are read" {
	run -0 "$xprobe" -n -x "$numbers" -p 'number if u == 7 => hist(n) by parity'
	matches "$output" 'if +%si == 7.*hist\(n\) +%di.*by parity +enum parity +\(u32\)%cx'
	run -0 "$xprobe" -n --format json -x "$numbers" -p 'number u => mark(n), count() by narrow'
	same "$(jq -c '[.mark, .args[].location, .keys[].name]' <<<"$output")" '["%di","%si","narrow"]'
}

@test "a value that an aggregate cannot use gets a warning" {
	run --separate-stderr -0 "$xprobe" -n -x "$numbers" -p 'number u twice=2*n => count() by twice'
	same "$stderr" "xprobe: warning: number: 'u' is not printed, since the probe has actions; to count by it, write: by u"
}
