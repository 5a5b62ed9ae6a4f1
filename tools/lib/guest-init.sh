#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It builds a root from the host's files or from disks,
# the kernel package's files and a tmpfs for changes, then starts guest-run.sh.
# An error ends it, which panics the kernel, which the host reports.
set -eu

/bin/busybox --install -s /bin
export PATH=/bin

while read -r module; do
	insmod "/modules/$module"
done </modules/order

# Mounts the disk whose serial number is $1 at /$1.
mount_disk() {
	local disk
	disk=$(dirname "$(grep -lx "$1" /sys/block/vd*/serial)")
	echo 4096 >"$disk/queue/read_ahead_kb"
	mkdir "/$1"
	mount -t ext4 -o ro "/dev/${disk##*/}" "/$1"
}

mkdir -p /dev /sys /share /changes /new
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
if [ -e /sys/block/vda ]; then
	mount_disk system
	mount_disk files
	layers=/files:/system
else
	mount -t virtiofs -o ro share /share
	# Long reads halve the time that it takes to page in a mapped vmlinux.
	echo 4096 >"/sys/class/bdi/0:$(stat -c %d /share)/read_ahead_kb"
	layers=/share/kernel:/share/host
fi
mount -t tmpfs -o mode=755 changes /changes
mkdir /changes/upper /changes/work
mount -t overlay -o "lowerdir=$layers,upperdir=/changes/upper,workdir=/changes/work" root /new

cd /new
mount -t proc proc proc
mount --move /sys sys
mount -t tracefs tracefs sys/kernel/tracing
mount -t debugfs debugfs sys/kernel/debug
mount -t bpf bpf sys/fs/bpf
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount --move /dev dev
mkdir dev/pts dev/shm
mount -t devpts -o gid=5,mode=620,ptmxmode=666 devpts dev/pts
mount -t tmpfs shm dev/shm
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr

chmod 1777 tmp
[ -e etc/ld.so.cache ] || chroot . /sbin/ldconfig
ip link set lo up
hostname lab

cp -r /lab run/xprobe-lab
exec switch_root /new /bin/bash /run/xprobe-lab/run
