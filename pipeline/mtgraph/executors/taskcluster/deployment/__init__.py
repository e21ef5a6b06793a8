"""What a Taskcluster deployment and Treeherder must hold for a repository."""
