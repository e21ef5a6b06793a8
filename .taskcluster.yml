# Rendered with JSON-e: by Taskcluster's GitHub service for pushes and pull requests, and by the
# hooks for actions. The hooks are named after this file's hash, so a change needs new hooks.
# `mtgraph deployment` prints them, with all else that a deployment must provide.
version: 1
reporting: checks-v1
policy:
  pullRequests: public_restricted
tasks:
  - $let:
      trustDomain: mtgraph # the same as in taskcluster/config.yml
      isPush: {$eval: 'tasks_for == "github-push"'}
      isPullRequest: {$eval: 'tasks_for[:19] == "github-pull-request"'}
      isUntrusted: {$eval: 'tasks_for == "github-pull-request-untrusted"'}
      isAction: {$eval: 'tasks_for in ["action", "pr-action"]'}
      checkout: /builds/worker/checkouts/vcs
      deletedBranch: "0000000000000000000000000000000000000000"
    in:
      $if: >-
        isAction
        || (isPush && event.ref[:11] == "refs/heads/" && event.after != deletedBranch)
        || (isPullRequest && event.action in ["opened", "reopened", "synchronize"])
      then:
        $let:
          # What differs between the events, under one set of names. `project` is the repository's
          # name as Treeherder can take it: without dots, and with room for "-pr" in 50 characters.
          it:
            $switch:
              isPush:
                level: {$if: 'event.ref == "refs/heads/main"', then: "3", else: "1"}
                owner:
                  $if: event.pusher.email
                  then: ${event.pusher.email}
                  else: ${event.pusher.name}@users.noreply.github.com
                project: ${join(split(event.repository.name, "."), "-")[:47]}
                treeherderSuffix: ""
                baseUrl: ${event.repository.html_url}
                baseRef: ${event.ref}
                headUrl: ${event.repository.html_url}
                headRef: ${event.ref}
                headRev: ${event.after}
                role: branch:${event.ref[11:]}
              isPullRequest:
                # The level names the scheduler, and whoever holds one can add to all its groups.
                level: {$if: isUntrusted, then: "0", else: "1"}
                owner: ${event.pull_request.user.login}@users.noreply.github.com
                project: ${join(split(event.pull_request.base.repo.name, "."), "-")[:47]}
                treeherderSuffix: -pr
                baseUrl: ${event.pull_request.base.repo.html_url}
                baseRef: ${event.pull_request.base.ref}
                headUrl: ${event.pull_request.head.repo.html_url}
                headRef: ${event.pull_request.head.ref}
                headRev: ${event.pull_request.head.sha}
                role: ${tasks_for[7:]}
              isAction:
                $let:
                  onPush: {$eval: 'tasks_for == "action"'}
                in:
                  level: {$if: onPush, then: "${repository.level}", else: "1"}
                  owner: ${tasks_for}@users.noreply.github.com
                  project: ${repository.project}
                  treeherderSuffix: {$if: onPush, then: "", else: -pr}
                  baseUrl: {$if: onPush, then: "${repository.url}", else: "${repository.base_url}"}
                  headUrl: ${repository.url}
                  headRev: ${push.revision}
                  role: ${tasks_for}:${action.action_perm}
        in:
          # Each of these tasks starts a group of its own; a hook sets both ids itself. An action
          # cannot join its decision's group, which the next push to a pull request seals.
          taskId: {$if: "!isAction", then: {$eval: as_slugid("decision")}}
          taskGroupId: {$if: "!isAction", then: {$eval: as_slugid("decision")}}
          schedulerId: ${trustDomain}-level-${it.level}
          provisionerId:
            $if: isUntrusted
            then: ${trustDomain}-untrusted
            else: ${trustDomain}-${it.level}
          workerType: decision
          priority: low
          created: {$fromNow: ""}
          deadline: {$fromNow: 1 day}
          expires: {$fromNow: 2 years}
          metadata:
            name: {$if: isAction, then: "Action: ${action.title}", else: Decision Task}
            description:
              $if: isAction
              then: ${action.description}
              else: Creates the other tasks of this group.
            owner: ${it.owner}
            source: ${it.headUrl}/blob/${it.headRev}/.taskcluster.yml
          tags:
            kind: {$if: isAction, then: action-callback, else: decision-task}
            createdForUser: ${it.owner}
          scopes:
            - assume:repo:${it.baseUrl[8:]}:${it.role}
            # Actions of every level share one role, so their powers come from elsewhere.
            - $switch:
                'tasks_for == "action"': assume:project:${trustDomain}:level-${it.level}
                'tasks_for == "pr-action"': assume:project:${trustDomain}:pull-request
          # None is indexed where Taskgraph's generic actions look for a decision by revision:
          # a push, its pull request and their trainings share a revision, but not a graph.
          routes:
            $flatten:
              - {$if: "!isAction", then: checks}
              - tc-treeherder.v2.${it.project}${it.treeherderSuffix}.${it.headRev}.0
              - $if: isPush
                then:
                  - index.${trustDomain}.v2.${it.project}.level-${it.level}.${it.headRev}.taskgraph.decision
                  - $if: it.level == "3"
                    then: index.${trustDomain}.v2.${it.project}.latest.taskgraph.decision
              - $if: isPullRequest && !isUntrusted
                then: index.${trustDomain}.v2.${it.project}-pr.${event.pull_request.number}.taskgraph.decision
          extra:
            tasks_for: ${tasks_for}
            parent: {$if: isAction, then: "${action.taskGroupId}"}
            treeherder:
              $merge:
                - machine: {platform: decision}
                - $if: isAction
                  then: {groupName: action-callback, groupSymbol: AC, symbol: "${action.symbol}"}
                  else: {symbol: D}
          payload:
            # The version of Taskgraph in constraints.txt.
            image: mozillareleases/taskgraph:decision-v24.5.1
            maxRunTime: 1800
            features: {taskclusterProxy: true}
            onExitStatus: {retry: [128]} # git could not clone
            # run-task gets the commit alone. A branch, or the commit before a force-push, may be
            # gone by the time this runs.
            env:
              $merge:
                - REPOSITORIES: {$json: {mtgraph: mtgraph}}
                  MTGRAPH_REPOSITORY_TYPE: git
                  MTGRAPH_BASE_REPOSITORY: ${it.baseUrl}
                  MTGRAPH_HEAD_REPOSITORY: ${it.headUrl}
                  MTGRAPH_HEAD_REV: ${it.headRev}
                  MTGRAPH_PIP_REQUIREMENTS: taskcluster/requirements.txt
                  PYTHONPATH: ${checkout}/pipeline
                - $if: isAction
                  then:
                    ACTION_CALLBACK: ${action.cb_name}
                    ACTION_INPUT: {$json: {$eval: input}}
                    ACTION_TASK_GROUP_ID: ${action.taskGroupId}
                    ACTION_TASK_ID: {$json: {$eval: taskId}}
            # No shell: a branch's name is anyone's to choose.
            command:
              $flatten:
                - [run-task, "--mtgraph-checkout=${checkout}", "--task-cwd=${checkout}", "--"]
                - $if: isAction
                  then: [taskgraph, action-callback]
                  else:
                    - taskgraph
                    - decision
                    - --tasks-for=${tasks_for}
                    - --level=${it.level}
                    - --project=${it.project}
                    - --owner=${it.owner}
                    - --repository-type=git
                    - --base-repository=${it.baseUrl}
                    - --base-ref=${it.baseRef}
                    # Digests choose the tasks, so Taskgraph need not list the changed files.
                    - --base-rev=${it.headRev}
                    - --head-repository=${it.headUrl}
                    - --head-ref=${it.headRef}
                    - --head-rev=${it.headRev}
                    - --pushlog-id=0
                    - --pushdate=0
            artifacts:
              public:
                type: directory
                path: ${checkout}/artifacts
              public/docker-contexts:
                type: directory
                path: ${checkout}/docker-contexts
                expires: {$fromNow: 1 year}
