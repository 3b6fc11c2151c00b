// The classes of images that were named one by one, as a shell's pattern names them.
#pragma once

#include "signal/scenes.h"

// An image that is not in a subfolder of an input shows the object of its file's name. But where
// such files come from several folders, and their names are mostly numbers, or are numbered and all
// differ, the folders are the classes. This renames and relabels the scenes from `first` on, as if
// the folder above them all had been given. Other doubtful cases get a notice.
bool classes_from_folders(Scenes *scenes, size_t first, Job *job);
