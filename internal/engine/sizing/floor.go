package sizing

import "fmt"

// floorTarget is the most, in percent, that a shrink may leave storage or disk load at.
const floorTarget = 75

// floor returns the smallest size that the known storage and disk load allow, and why it is no smaller.
func (in Instance) floor() (size int32, why string) {
	size, limit := in.floorFor(in.Storage), "storage limit"
	if disk := in.floorFor(in.DiskLoad); disk > size {
		size, limit = disk, "limit on HDD disk load"
	}
	return size, fmt.Sprintf("below %d processing units the instance would use more than %d%% of its %s", size, floorTarget, limit)
}

// floorFor is at most the present size, since a floor never grows an instance. It is 0 if the reading is unknown.
func (in Instance) floorFor(used Reading) int32 {
	if !used.Known {
		return 0
	}
	return min(sizeFor(used, in.Size, floorTarget), in.Size)
}

// unknownFloor names a reading that a shrink needs and lacks, or is "".
func (in Instance) unknownFloor() string {
	switch {
	case !in.Storage.Known:
		return "storage"
	case !in.DiskLoad.Known:
		return "disk load"
	}
	return ""
}
