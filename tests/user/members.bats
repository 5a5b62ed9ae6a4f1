#!/usr/bin/env bats
# Expressions, in every build of tests/fixtures/values. The values are those in members.c.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers

@test "->, ., [] and * read what C would" {
	in_every_build \
		-p 'members=visit node->id node->next->name node->at.y node->next->at.x' \
		-p 'elements=visit a=node->scores[2] b=node->scores[index] c=node->corners[index].y d=node->grid[1][2]' \
		-p 'wholes=visit node->at node->scores node->corners node->grid[index] (*node).id' \
		-p 'take_arrays *numbers numbers[2] numbers[back] numbers[-1] words[2] *words first=**words:char' <<-'EOF'
		members  id=1 name="tail" y=-20 x=30
		elements  a=9 b=-8 c=4 d=6
		wholes  at={x=10, y=-20} scores={7, -8, 9} corners={{x=1, y=2}, {x=3, y=4}} grid={4, 5, 6} id=1
		take_arrays  *numbers=200 numbers[2]=400 numbers[back]=100 numbers[-1]=100 words[2]="two" *words="zero" first='z'
	EOF
}

@test "bitfields, anonymous members, char arrays and a struct from another unit" {
	in_every_build -p 'take_bits *flags flags->delta packed->skew packed->across:x packed->unaligned' \
		-p 'take_layouts variant->word:x variant->low variant->high label->full label->ended *reals' \
		-p 'take_session session->id session->user' <<-'EOF'
		take_bits  *flags={ready=1, delta=-16, mode=2047, wide=1094624909430, negative=-4294967296} delta=-16 skew=5 across=0x7000000000000001 unaligned=-9
		take_layouts  word=0x20001 low=1 high=2 full="abcd" ended="ef" *reals={wide=-0.1, single=2.5}
		take_session  id=77 user="ada"
	EOF
}

@test "a value behind a null or bad pointer says so, and the others print" {
	in_every_build -p 'take_broken node->id node->name node->next->at.y after' <<-'EOF'
		take_broken  id=2 name="tail" y=<null pointer> after=1
		take_broken  id=<null pointer> name=<null pointer> y=<null pointer> after=2
		take_broken  id=3 name=<bad address> y=<bad address> after=3
		take_broken  id=4 name=<null pointer> y=40 after=4
	EOF
}

@test "pointers and & give the addresses that the program sees" {
	trace -p 'visit node &node->at score=&node->scores[2]' -- "$values"
	same "$events" "visit  $(<stdout)"
}

@test "values and events get default names, and longer ones where they clash" {
	trace -p 'visit node->at.x node->id node->next->id mine=index index:x8' -p visit \
		-p 'group:own=visit index' -p 'visit index' -p 'own=visit' -- "$values"
	expect "$events" <<-'EOF'
		visit  x=10 node->id=1 node->next->id=2 mine=1 index=0x1
		visit_1
		own  index=1
		visit_2  index=1
		own_1
	EOF
}
