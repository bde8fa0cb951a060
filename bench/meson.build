subdir('accuracy')
