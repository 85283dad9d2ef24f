<?php
// Installs WordPress, publishes the posts and prints their paths: php wordpress-install.php SITE POSTS.json
[, $site, $file] = $argv;
define('WP_INSTALLING', true);
// The installer would mail the owner.
function wp_mail() { return true; }
require "$site/wp-load.php";
require "$site/wp-admin/includes/upgrade.php";
require_once "$site/wp-admin/includes/taxonomy.php";
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site makes no requests.'));

wp_install('Notes from the Weir', 'admin', 'admin@example.com', true, '', wp_generate_password());
wp_delete_post(1, true);
update_option('blogdescription', 'A working water mill, week by week');
update_option('show_avatars', 0);
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%day%/%postname%/');
delete_option('rewrite_rules');
kses_remove_filters();

$paths = [];
foreach (json_decode(file_get_contents($file)) as $post) {
  $login = sanitize_title($post->author);
  $author = username_exists($login)
    ?: wp_insert_user(['user_login' => $login, 'user_pass' => wp_generate_password(), 'display_name' => $post->author]);
  $id = wp_insert_post(wp_slash([
    'post_title' => $post->title,
    'post_content' => $post->content,
    'post_status' => 'publish',
    'post_date' => $post->date,
    'post_author' => $author,
    'post_category' => [wp_create_category($post->category)],
  ]));
  wp_set_post_tags($id, $post->tags);
  foreach ($post->comments as $comment)
    wp_insert_comment(['comment_post_ID' => $id, 'comment_author' => $comment->author, 'comment_content' => $comment->text]);
  $paths[] = wp_make_link_relative(get_permalink($id));
}
echo json_encode($paths);
